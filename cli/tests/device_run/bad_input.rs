//! A bad script gets exit code 2, its line and its cause. An untidy one runs.

use std::process::Command;

use crate::{DOUBLE, Folder, printed, spvhone};

const DRAW: &str = "SHADER vertex v PASSTHROUGH\nPIPELINE graphics g\nATTACH v\n";

/// Runs the scripts as one suite with 2 GiB of address space, and checks that each is refused at its line.
fn refused(scripts: &[(String, usize, &str)]) {
    let folder = Folder::with(&[("three.bin", "abc"), ("words.txt", "1\ntwo")]);
    std::fs::File::create(folder.path("huge.bin")).unwrap().set_len(8 << 30).unwrap();
    for (index, (script, ..)) in scripts.iter().enumerate() {
        folder.write(&format!("{index}.amber"), script);
    }
    let mut capped = Command::new("sh");
    capped.args(["-c", "ulimit -v 2097152 && exec \"$0\" run .", crate::common::PROGRAM]);
    // Otherwise each of the driver's threads reserves address space.
    capped.env("MALLOC_ARENA_MAX", "1");
    let text = printed(capped.current_dir(&folder), 2);
    for (index, (_, line, cause)) in scripts.iter().enumerate() {
        let start = format!("bad input: ./{index}.amber:{line}: ");
        let message = text.split_once(&start).and_then(|(_, rest)| rest.split("bad input").next());
        assert!(message.is_some_and(|message| message.contains(cause)), "{start}{cause}\n{text}");
    }
}

/// A script that goes on after [`DOUBLE`], and is wrong at this line of the addition.
fn after(addition: &str, line: usize, cause: &'static str) -> (String, usize, &'static str) {
    (format!("{DOUBLE}{addition}"), 13 + line, cause)
}

#[test]
fn mistakes_are_refused_at_their_line() {
    let changed = |from, to, line, cause| (DOUBLE.replace(from, to), line, cause);
    refused(&[
        (String::new(), 1, "starts with the line #!amber"),
        (DOUBLE.chars().flat_map(|c| [c, '\0']).collect(), 1, "save it as UTF-8"),
        (DOUBLE[..60].into(), 2, "this block has no END"),
        changed("*= 2;", "*= two;", 2, "line 5: 'two' : undeclared identifier"),
        changed("BINDING 0", "BINDING 1", 12, "uses set 0 binding 0, where nothing is bound"),
        changed("AS storage", "AS uniform", 12, "as a StorageBuffer, but a UniformBuffer is bound"),
        changed("ATTACH double", "ATTACH double ENTRY_POINT other", 12, "\"other\" does not exist"),
        changed("DATA 1 2", "DATA 1.5 2", 7, "1.5 is not an integer"),
        after("ACCELERATION_STRUCTURE BOTTOM_LEVEL b", 1, "\"ACCELERATION_STRUCTURE\" is not a supported command"),
        after("run double 1 1 1", 1, "commands are written in upper case"),
        after("RUN duoble 1 1 1", 1, "no pipeline named \"duoble\" is declared above; there is double"),
        after("RUN double 1 1", 1, "before the end of the line"),
        after("DEVICE_FEATURE shaderInt46", 1, "not a known DEVICE_FEATURE"),
        after("EXPECT data IDX 12 EQ 8 0", 1, "the values reach byte 20 of data, which has 16"),
        after("EXPECT data IDX 1 EQ 4", 1, "IDX counts bytes"),
        after("BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END", 1, "3 values do not make whole elements of 2"),
        after("BUFFER b DATA_TYPE uint32 FILE BINARY three.bin", 1, "whole elements of 4 bytes"),
        after("BUFFER b DATA_TYPE uint32 FILE TEXT words.txt", 1, "words.txt:2: expected a number"),
        after("BUFFER b FORMAT R8G8B8A8_UNORM FILE PNG three.bin", 1, "not a sound PNG file"),
        after("SHADER compute s GLSL FILE absent.comp", 1, "absent.comp: No such file"),
        after("VIRTUAL_FILE ../outside\nEND", 1, "needs a relative path"),
        after("SHADER compute s SPIRV-ASM\nOpCapability Shader\nEND\nPIPELINE compute p\nATTACH s\nEND", 1, "invalid"),
        after(&format!("{DRAW}VERTEX_DATA data LOCATION 0\nEND\nRUN g DRAW_ARRAY AS LINE_LIST COUNT 6"), 6, "past the"),
    ]);
}

#[test]
fn what_is_past_a_limit_is_refused_before_it_is_allocated() {
    let too_much = "its limit of 1024 MiB";
    let nested: String = (0..20).map(|n| format!("STRUCT s{}\ns{n} a\ns{n} b\nEND\n", n + 1)).collect();
    refused(&[
        after("BUFFER b DATA_TYPE mat4x4<double> SIZE 4294967295 FILL 1", 1, too_much),
        after("BUFFER b DATA_TYPE uint8 SIZE 4294967296 FILL 1", 1, "a whole number from 0 to 4294967295"),
        after("IMAGE i FORMAT R8_UINT DIM_3D WIDTH 4000000000 HEIGHT 4000000000 DEPTH 4000000000", 1, too_much),
        after("BUFFER b DATA_TYPE uint32 FILE BINARY huge.bin", 1, "past the limit of 1023 MiB"),
        after("SHADER compute s GLSL FILE huge.bin", 1, "past the limit of 64 MiB"),
        after("SHADER compute s GLSL FILE /dev/zero", 1, "not a regular file"),
        after("STRUCT s\nfloat[4000000000] a\nEND", 2, "at most 16777216 bytes"),
        after(&format!("STRUCT s0\nuint8 a\nEND\n{nested}"), 70, "at most 65536 numbers"),
        after("REPEAT 4294967295\nRUN double 1 1 1\nEND", 2, "at most 100000 commands"),
        after(&format!("{DRAW}FRAMEBUFFER_SIZE 4294967295 4294967295\nEND"), 5, too_much),
        after(&format!("{DRAW}END\nRUN g DRAW_GRID POS 0 0 SIZE 1 1 CELLS 4294967295 4294967295"), 5, too_much),
    ]);
}

#[test]
fn untidy_scripts_run_like_clean_ones() {
    let windows = format!("\u{feff}{}", DOUBLE.replace('\n', "\r\n"));
    let spaced = format!("\n{}", DOUBLE.replace('\n', " \t\n\n\t"));
    let commented = DOUBLE.replace("*= 2; }", "*= 2; } // größer 日本").replace("4 1 1", "4 1 1 # déjà ✓");
    let latin = [DOUBLE.as_bytes(), b"# d\xe9j\xe0"].concat();
    let folder = Folder::with(&[
        ("WINDOWS.AMBER", windows.as_bytes()),
        ("with spaces é.amber", spaced.as_bytes()),
        ("commented.comp.amber", commented.as_bytes()),
        ("latin.amber", &latin),
        ("unended.amber", DOUBLE.trim_end().as_bytes()),
    ]);
    let text = printed(spvhone("run").arg(folder.as_ref()), 0);
    assert_eq!(text.matches(": 1 expectation met\n").count(), 5, "{text}");
}
