//! What a folder's search takes, and what it says of the rest.

use crate::common::assert_says;
use crate::{ASSEMBLY, Folder};

#[test]
fn a_folder_is_mirrored_and_one_bad_file_does_not_stop_it() {
    let folder = Folder::empty();
    folder.write("in/a.spvasm", ASSEMBLY).write("in/deep/b.spv", folder.binary()).write("in/c.asm.comp", ASSEMBLY);
    folder.write("in/notes.txt", "text").write("in/header.glsl", "float f();").write("in/bad.spv", "nonsense");
    // The second run must not take the first one's output for input.
    for _ in 0..2 {
        let (_, err) = folder.opt(&["in", "-o", "in/out"], 2);
        assert!(err.contains("bad.spv: not a SPIR-V binary") && err.contains("3 optimized, 1 failed"), "{err}");
    }
    assert_eq!(folder.read("in/out/a.spv"), folder.read("in/out/deep/b.spv"));
    assert_eq!(folder.read("in/out/a.spv"), folder.read("in/out/c.asm.comp.spv"));
    assert_eq!(std::fs::read_dir(folder.path("in/out")).unwrap().count(), 3);

    folder.write("in/a.spv", folder.binary());
    assert!(folder.opt(&["in", "-o", "in/out"], 2).1.contains("would both be written to"));
}

#[test]
fn shaders_are_told_from_headers_and_the_headers_are_named() {
    let folder = Folder::with(&[
        ("in/spaced.hlsl", "float4 main\n() : SV_Target { return 1; }"),
        ("in/named.hlsl", "struct Out { float4 c : SV_Target; };\nOut Shade() { return (Out)1; }"),
        ("in/common.hlsl", "// Include this before main().\nfloat domain(float x) { return x; }"),
        ("in/notes.txt", "void main() {}"),
    ]);
    let (_, err) = folder.opt(&["in", "-o", "out", "--stage", "frag"], 0);
    for passed_over in ["in/named.hlsl: taken for a header", "in/common.hlsl: taken for a header", "in/notes.txt"] {
        assert_says(&err, passed_over);
    }
    std::fs::remove_file(folder.path("in/spaced.hlsl")).unwrap();
    folder.opt(&["in", "-o", "other", "--stage", "frag", "--entry", "Shade"], 0);
    let written =
        |name| folder.path(name).read_dir().unwrap().map(|file| file.unwrap().file_name()).collect::<Vec<_>>();
    assert_eq!([written("out"), written("other")], [["spaced.hlsl.spv"], ["named.hlsl.spv"]]);
}

#[test]
fn a_shader_in_utf_16_is_not_taken_for_a_header() {
    let text = "\u{feff}float4 main() : SV_Target { return 1; }".encode_utf16().flat_map(u16::to_le_bytes);
    let folder = Folder::with(&[("in/a.frag.hlsl", text.collect::<Vec<_>>())]);
    assert_says(&folder.opt(&["in", "-o", "out"], 2).1, "save it as UTF-8");
}

#[cfg(unix)]
#[test]
fn links_that_lead_nowhere_do_not_stop_the_others() {
    let folder = Folder::with(&[("in/z.spvasm", ASSEMBLY)]);
    let link = |target, name| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    link("gone", "in/build");
    link(".", "in/circle");
    assert_says(&folder.opt(&["in", "-o", "out"], 0).1, "in/build: a link that leads nowhere");
    link("gone", "in/a.comp");
    assert_says(&folder.opt(&["in", "-o", "other"], 2).1, "in/a.comp");
    assert_eq!(folder.read("out/z.spv"), folder.read("other/z.spv"));
}
