//! Any text loads as a script or is refused, without a panic and within its memory limit.

#![no_main]

use std::collections::BTreeMap;

use spvhone_job::amber::{Host, Script, Source};

/// Stands in for the files and the compilers, so that a script with any shader text is lowered and checked.
struct Sandbox;

impl Host for Sandbox {
    fn read(&mut self, name: &str, _: u64) -> Result<Vec<u8>, String> {
        Ok(if name.ends_with("txt") { "1 2 3 4" } else { name }.into())
    }

    fn read_png(&mut self, name: &str) -> Result<([u32; 2], Vec<u8>), String> {
        Ok(([name.len() as u32 + 1, 2], vec![7; 8 * (name.len() + 1)]))
    }

    fn compile(&mut self, _: &Source, _: &[String], _: &BTreeMap<String, String>) -> Result<Vec<u32>, String> {
        Ok(empty_main_of_every_stage())
    }

    fn memory_limit(&self) -> u64 {
        1 << 20
    }
}

fn empty_main_of_every_stage() -> Vec<u32> {
    let [main, void, function, label] = [1, 2, 3, 4];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 5, 0];
    let mut add = |opcode: u32, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    };
    add(17, &[1]); // OpCapability Shader
    add(14, &[0, 1]); // OpMemoryModel Logical GLSL450
    for model in 0..6 {
        add(15, &[model, main, u32::from_le_bytes(*b"main"), 0]); // OpEntryPoint
    }
    add(16, &[main, 17, 1, 1, 1]); // OpExecutionMode LocalSize
    add(19, &[void]); // OpTypeVoid
    add(33, &[function, void]); // OpTypeFunction
    add(54, &[void, main, 0, function]); // OpFunction
    add(248, &[label]); // OpLabel
    add(253, &[]); // OpReturn
    add(56, &[]); // OpFunctionEnd
    words
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Err(problem) = Script::load(&text, &mut Sandbox) {
        assert!((1..=text.split('\n').count()).contains(&problem.line), "{problem}");
    }
});
