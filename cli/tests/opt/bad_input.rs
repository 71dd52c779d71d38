//! Bad input gets exit code 2 and its cause, and leaves an existing output as it was.

use std::process::Command;

use rstest::rstest;

use crate::{ASSEMBLY, Folder, texts};

/// Runs with 1 GiB of address space, of which the program's own code and stacks take a good part.
fn refused(folder: &Folder, arguments: &[&str], cause: &str) {
    folder.write("out.spv", "precious");
    let opt = folder.command(&[arguments, &["-o", "out.spv"]].concat());
    let mut capped = Command::new("sh");
    capped.args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh"]).arg(opt.get_program()).args(opt.get_args());
    let (_, err) = texts(capped.current_dir(&folder.0).output().unwrap(), 2);
    assert!(err.contains(cause), "{err}");
    assert_eq!(folder.read("out.spv"), b"precious");
}

#[rstest]
#[case("a.spv", b"", "a.spv: the file is empty")]
#[case("a.spv", b"#version 450", "a.spv: not a SPIR-V binary")]
#[case("a.spv", b"\x03\x02\x23\x07\0\0", "a.spv: truncated SPIR-V")]
#[case("a.spvasm", b"OpCapability Shader\nOpNonsense", "a.spvasm:2: 1: Invalid Opcode name")]
#[case("a.comp", b"\xff\xfe#\0v\0", "save it as UTF-8")]
#[case("a.glsl", b"#version 450\nvoid main() {}", "give --stage")]
#[case("a.txt", b"hello", "give --language")]
#[case("a.hlsl", b"[numthreads(1, 1, 1)] void other() {}", "--entry")]
#[case("a.wgsl", b"\nfn broken(", "a.wgsl:2")]
#[case("a.wgsl", b"fn helper() {}", "there is no entry point")]
fn a_bad_file_is_refused(#[case] name: &str, #[case] contents: &[u8], #[case] cause: &str) {
    refused(Folder::new().write(name, contents), &[name], cause);
}

#[rstest]
#[case(&["absent.spv"], "absent.spv: No such file")]
#[case(&["a.spvasm", "--passes", "nonsense"], "the passes are")]
#[case(&["a.spvasm", "--target-env", "opengl4.5"], "choose from vulkan1.0")]
#[case(&["a.spvasm", "--target", "toaster"], "choose from generic")]
#[case(&["a.spvasm", "-D=1"], "NAME=VALUE")]
fn a_bad_flag_is_refused(#[case] arguments: &[&str], #[case] cause: &str) {
    refused(Folder::new().write("a.spvasm", ASSEMBLY), arguments, cause);
}

#[test]
fn validation_refuses_an_invalid_input() {
    let invalid = ASSEMBLY.replace("OpDecorate %buffer Binding 0", "");
    refused(Folder::new().write("a.spvasm", invalid), &["a.spvasm", "--validate"], "a.spvasm: invalid SPIR-V");
}

#[test]
fn files_past_the_limits_are_refused() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("huge.spv")).unwrap().set_len(8 << 30).unwrap();
    refused(&folder, &["huge.spv"], "at most 256 MiB");
    refused(folder.write("huge.comp", ";".repeat(17 << 20)), &["huge.comp"], "at most 16 MiB");
}

#[test]
fn a_missing_tool_is_not_the_inputs_fault() {
    let folder = Folder::new();
    let mut command = folder.write("a.spv", folder.binary()).command(&["a.spv", "-o", "b.spv", "--validate"]);
    assert!(texts(command.env("PATH", "").output().unwrap(), 3).1.contains("install SPIRV-Tools"));
}
