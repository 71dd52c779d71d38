//! The header, and a C program that is built against the installed files. It needs the workspace's programs, so run it
//! with `--workspace`.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_the_generated_one() {
    let (config, mut header) = (cbindgen::Config::from_file(format!("{ROOT}/cbindgen.toml")).unwrap(), Vec::new());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(format!("{ROOT}/src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    let path = format!("{ROOT}/include/spvhone.h");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), String::from_utf8(header).unwrap());
}

#[track_caller]
fn shell(folder: &Path, script: &str) -> String {
    let built = std::env::current_exe().unwrap().with_file_name("");
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env("ROOT", ROOT).env("BUILT", built);
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{script}\n{text}");
    text
}

#[test]
fn a_c_program_builds_with_cmake_and_pkg_config() {
    let folder = tempfile::tempdir().unwrap();
    let run = |script| shell(folder.path(), script);
    // The installed files may move, and a project may have spaces in its path. In a build of the whole workspace the
    // static library has glslang in it, and only then needs the C++ library.
    run(r#"cmake -S "$ROOT" -B own -DSPVHONE_LIBRARIES="$BUILT" -DSPVHONE_PROGRAMS="$BUILT/.."
        cmake --build own; cmake --install own --prefix first; mv first prefix
        cp -r "$ROOT/tests/user" "my user"
        cmake -S "my user" -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_C_STANDARD_LIBRARIES=-lstdc++
        cmake --build build
        export PKG_CONFIG_PATH="$PWD/prefix/lib/pkgconfig"
        cc "my user/main.c" -o build/listed -pthread $(pkg-config --cflags --libs spvhone) -Wl,-rpath,"$PWD/prefix/lib"
        c++ -fsyntax-only -Wall -Werror -x c++ prefix/include/spvhone.h"#);
    let said = |mark| format!("{}, mark {mark}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(
        run("for kind in shared static listed; do build/$kind build/modules/scale.comp.spv; done"),
        said(1).repeat(3)
    );

    assert!(!run("cmake --build build").contains("Optimizing"));
    run(r#"echo 'const uint MARK = 0x5a5a0002u;' > "my user/headers/mark.glsl"; cmake --build build"#);
    assert_eq!(run("build/shared build/modules/scale.comp.spv"), said(2));
}
