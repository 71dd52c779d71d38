//! spvhone in place of glslc.

use rstest::rstest;
use spvhone_frontend::{self as frontend, Validation};

use crate::common::{Folder, assert_says, printed};

const SOURCE: &str = "#version 450
#include \"shared words.glsl\"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint total = EMPTY 0;
    for (uint i = 0; i < COUNT; i++) total += twice(data[i]);
    data[0] = total;
}
";

fn folder() -> Folder {
    let header = "uint twice(uint x) { return 2 * x; }\n";
    Folder::with(&[("a.comp", SOURCE), ("b.glsl", SOURCE), ("in/shared words.glsl", header)])
}

fn glslc(folder: &Folder, arguments: &str, code: i32) -> String {
    printed(&mut folder.spvhone(&format!("glslc -I in -DCOUNT=3 -DEMPTY {arguments}")), code)
}

fn assembly(folder: &Folder, name: &str) -> String {
    let words = frontend::read_binary(&folder.path(name)).unwrap();
    frontend::validate(&words, &Validation::default()).unwrap();
    frontend::disassemble(&words).unwrap()
}

#[cfg(unix)]
#[test]
fn it_goes_by_that_name_and_says_nothing() {
    let folder = folder();
    std::os::unix::fs::symlink(crate::common::PROGRAM, folder.path("glslc")).unwrap();
    let mut command = std::process::Command::new(folder.path("glslc"));
    command
        .current_dir(&folder)
        .args("-fshader-stage=compute --target-env=vulkan1.2 b.glsl -o out/b.spv -O".split(' '));
    assert_eq!(printed(command.args(["-MD", "-MF", "b.d", "-Iin", "-DCOUNT=3", "-DEMPTY="]), 0), "");
    assert_says(&assembly(&folder, "out/b.spv"), "; Version: 1.5");
    assert_eq!(folder.text("b.d"), "out/b.spv: b.glsl in/shared\\ words.glsl\n");
}

#[rstest]
#[case("", [true, true, false])]
#[case("-O -O0", [true, true, false])]
#[case("-O", [false, false, false])]
#[case("-Os", [false, false, false])]
#[case("-O -g", [false, true, true])]
fn only_a_level_optimizes_and_strips(#[case] flags: &str, #[case] has: [bool; 3]) {
    let folder = folder();
    glslc(&folder, &format!("a.comp {flags}"), 0);
    let text = assembly(&folder, "a.spv");
    assert_eq!(["OpFunctionCall", "OpName", "OpLine"].map(|op| text.contains(op)), has);
    assert_says(&text, "; Version: 1.0");
}

#[test]
fn outputs_are_named_after_their_inputs() {
    let folder = folder();
    glslc(&folder, "-c -MD a.comp -fshader-stage=comp b.glsl --target-spv=spv1.4", 0);
    assert_eq!(assembly(&folder, "a.comp.spv"), assembly(&folder, "b.spv"));
    assert!(folder.text("a.comp.spv.d").starts_with("a.comp.spv: a.comp "));
    glslc(&folder, "-S a.comp --target-spv=spv1.4", 0);
    assert_eq!(folder.text("a.comp.spvasm"), assembly(&folder, "b.spv"));
    assert!(glslc(&folder, "-M -MT all a.comp", 0).starts_with("all: a.comp in/"));
}

#[test]
fn a_module_can_be_c_source() {
    let folder = folder();
    glslc(&folder, "a.comp", 0);
    let (numbers, c) = (glslc(&folder, "a.comp -mfmt=num -o -", 0), glslc(&folder, "a.comp -mfmt=c -o -", 0));
    let words = numbers.split(',').map(|word| u32::from_str_radix(&word.trim()[2..], 16).unwrap());
    assert_eq!(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), folder.read("a.spv"));
    assert_eq!(c, format!("{{{}}}\n", numbers.trim_end()));
    // A build writes its header again and again.
    (0..2).for_each(|_| _ = glslc(&folder, "a.comp -mfmt=c -o a.h", 0));
}

#[test]
fn preprocessed_text_compiles_to_the_same_module() {
    let folder = folder();
    let text = glslc(&folder, "-E a.comp", 0);
    assert!(text.contains("twice(uint x)") && !text.contains("COUNT") && !text.contains("#include"), "{text}");
    folder.write("whole.comp", text).write("plain.comp", "#version 450\nCOUNT is no GLSL\n");
    assert_eq!(printed(&mut folder.spvhone("glslc -O -S whole.comp -o -"), 0), glslc(&folder, "-O -S a.comp -o -", 0));
    assert_says(&glslc(&folder, "-E plain.comp", 0), "3 is no GLSL");
}

#[test]
fn a_warning_can_be_an_error() {
    let folder = Folder::with(&[("a.comp", "#version 450\n#extension GL_EXT_none : enable\nvoid main() {}")]);
    assert_says(&glslc(&folder, "-Werror a.comp", 2), "extension not supported: GL_EXT_none");
    assert!(!folder.path("a.spv").exists());
    assert_says(&glslc(&folder, "a.comp", 0), "warning: a.comp:2:");
    assert_eq!(glslc(&folder, "-w a.comp", 0), "");
}

#[test]
fn an_error_shows_its_line() {
    let folder = folder();
    folder.write("c.comp", SOURCE.replace("= total", "= totl").replace('\n', "\r\n"));
    assert_says(&glslc(&folder, "c.comp", 2), "undeclared identifier\n    8 |     data[0] = totl;");
    folder.write("in/shared words.glsl", "\nuint twice(uint x) { return y; }");
    assert_says(&glslc(&folder, "a.comp", 2), "    2 | uint twice(uint x) { return y; }");
}

#[rstest]
#[case("", "no input files")]
#[case("a.comp b.glsl", "compile each with -c")]
#[case("-c a.comp b.glsl -o x", "for one input")]
#[case("a.comp -o", "-o needs a value")]
#[case("a.comp -o a.comp", "not an input")]
#[case("a.comp -finvert-y", "-finvert-y is not implemented")]
#[case("a.comp -mfmt=hex", "unknown format")]
#[case("a.comp -S -mfmt=c", "-mfmt is for modules")]
#[case("a.comp --target-env=opengl", "unknown target environment")]
fn bad_usage_is_named(#[case] arguments: &str, #[case] cause: &str) {
    assert_says(&glslc(&folder(), arguments, 2), cause);
}
