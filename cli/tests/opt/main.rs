//! `spvhone opt` and its front ends, as a user runs them.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod drop_in;
mod folders;
mod glslc;
mod outputs;
mod sources;

use std::process::{Command, Output};

use common::Folder;

/// Adds 2 and 3 at run time, stores the sum, and computes a value that nothing uses.
const ASSEMBLY: &str = r#"; Version: 1.0
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%block = OpTypeStruct %uint
%to_block = OpTypePointer Uniform %block
%to_uint = OpTypePointer Uniform %uint
%buffer = OpVariable %to_block Uniform
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%three = OpConstant %uint 3
%main = OpFunction %void None %function
%entry = OpLabel
%sum = OpIAdd %uint %two %three
%unused = OpIMul %uint %two %three
%member = OpAccessChain %to_uint %buffer %zero
OpStore %member %sum
OpReturn
OpFunctionEnd
"#;

impl Folder {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.spvhone("opt --strict");
        command.args(arguments);
        command
    }

    /// Standard output and standard error of a run that must end with this code.
    fn opt(&self, arguments: &[&str], code: i32) -> (String, String) {
        texts(self.command(arguments).output().unwrap(), code)
    }

    /// A module that has not been optimized.
    fn binary(&self) -> Vec<u8> {
        let compiled = spvhone_frontend::compile("a.spvasm".as_ref(), ASSEMBLY.as_bytes(), &Default::default());
        compiled.unwrap().words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

fn texts(output: Output, code: i32) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(output.status.code(), Some(code), "{err}");
    (out, err)
}

#[test]
fn assembly_and_binaries_of_either_byte_order_give_the_same_module() {
    let folder = Folder::empty();
    let swapped: Vec<_> = folder.binary().chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let windows = format!("\u{feff}{}", ASSEMBLY.replace('\n', "\r\n"));
    folder.write("little.spv", folder.binary()).write("big.SPV", swapped);
    folder.write("a b é.SPVASM", windows).write("x.asm.comp", ASSEMBLY).write("no-extension", ASSEMBLY);
    folder.opt(&["little.spv", "-o", "expected.spv", "--validate", "--target-env", "vulkan1.0"], 0);
    for input in ["little.spv", "big.SPV", "a b é.SPVASM", "x.asm.comp", "no-extension"] {
        folder.opt(&[input, "-O", "-o", "out.spv"], 0);
        assert_eq!(folder.read("out.spv"), folder.read("expected.spv"), "{input}");
    }
    let stdin = std::fs::File::open(folder.path("big.SPV")).unwrap();
    assert_eq!(folder.command(&["-", "-o", "-"]).stdin(stdin).output().unwrap().stdout, folder.read("expected.spv"));
}
