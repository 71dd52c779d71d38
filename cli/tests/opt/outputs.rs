//! No output replaces a source or is lost unnoticed.

use std::process::Command;

use rstest::rstest;

use crate::common::{assert_says, printed};
use crate::{ASSEMBLY, Folder};

const SHADER: &str = "#version 450\n#include \"shared.txt\"\nvoid main() {}";

#[test]
fn output_can_replace_its_input_or_go_to_a_device() {
    let folder = Folder::empty();
    folder.write("a.spv", folder.binary()).opt(&["a.spv", "-o", "b.spv"], 0);
    folder.opt(&["a.spv", "-o", "a.spv"], 0);
    assert_eq!(folder.read("a.spv"), folder.read("b.spv"));
    assert!(folder.opt(&["a.spv", "--emit", "asm", "-o", "/dev/stdout"], 0).0.contains("OpStore"));
}

#[rstest]
fn an_output_of_the_right_length_is_new_afterwards_whatever_it_held(#[values(0, 1)] damage: u8) {
    let folder = Folder::empty();
    folder.write("a.spv", folder.binary()).opt(&["a.spv", "-o", "b.spv"], 0);
    let (wanted, path) = (folder.read("b.spv"), folder.path("b.spv"));
    let mut held = wanted.clone();
    *held.last_mut().unwrap() ^= damage;
    folder.write("b.spv", held);
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.opt(&["a.spv", "-o", "b.spv"], 0);
    let modified = |name| folder.path(name).metadata().unwrap().modified().unwrap();
    assert!(folder.read("b.spv") == wanted && modified("b.spv") >= modified("a.spv"));
}

/// There is no driver, so a command that began its work would end with 3.
#[rstest]
#[case("opt a.comp -o a.spv --depfile a.comp", "a.comp: expected the name of an output")]
#[case("opt a.comp -o a.spv --depfile b.comp", "b.comp: expected the name of an output")]
#[case("opt a.comp -o a.spv --depfile shared.txt", "shared.txt: expected the name of an output")]
#[case("opt a.comp -o a.spv --depfile ./a.spv", "a.spv")]
#[case("opt a.comp -o shared.txt/a.spv", "cannot write shared.txt/a.spv")]
#[case("opt a.comp -o b.comp", "b.comp: expected the name of an output")]
#[case("compare a.comp --json=b.comp", "b.comp: expected the name of an output")]
#[case("compare a.comp --json=r.txt --html r.txt", "another output has the same name")]
#[case("run . --json=b.comp", "b.comp: expected the name of an output")]
#[case("stats a.comp --json=b.comp", "b.comp: expected the name of an output")]
#[case("reduce a.comp -o b.comp", "b.comp: expected the name of an output")]
#[case("tune a.comp -o b.comp", "expected a file such as tuned.spv")]
#[case("tune a.comp -o shared.txt/tuned.spv", "cannot write shared.txt/tuned.spv")]
#[case("compare a.comp --html .", "it is a folder")]
#[case("fuzz --reduce a.comp", "it is not a folder")]
fn a_harmful_or_hopeless_output_is_refused_before_the_work(#[case] arguments: &str, #[case] cause: &str) {
    let files = [("a.comp", SHADER), ("b.comp", SHADER), ("shared.txt", "\n"), ("c.amber", "#!amber\n")];
    let folder = Folder::with(&files);
    assert_says(&printed(folder.spvhone(arguments).env("VK_DRIVER_FILES", "none.json"), 2), cause);
    files.iter().for_each(|(name, text)| assert_eq!(folder.text(name), *text));
}

#[test]
fn outputs_are_written_though_nobody_reads_the_messages() {
    let folder = Folder::with(&[("in/a.spvasm", ASSEMBLY), ("in/b.spvasm", ASSEMBLY), ("in/notes.txt", "")]);
    let (_, closed) = std::io::pipe().unwrap();
    let mut command = folder.command(&["in", "-o", "out", "--print-after", "all"]);
    let status = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
    assert_eq!(status.code(), Some(0));
    assert_eq!(folder.read("out/a.spv"), folder.read("out/b.spv"));
}

#[cfg(target_os = "linux")]
#[rstest]
fn a_full_standard_output_is_an_error(#[values("opt a.spvasm -o -", "opt --help", "completions bash")] line: &str) {
    let folder = Folder::with(&[("a.spvasm", ASSEMBLY)]);
    let full = std::process::Stdio::from(std::fs::File::create("/dev/full").unwrap());
    assert_says(&crate::texts(folder.spvhone(line).stdout(full).output().unwrap(), 2).1, "No space left");
}

#[rstest]
fn make_rebuilds_exactly_when_an_include_has_changed(#[values("mode=fast", "é 50", "a#b$c:d")] name: &str) {
    let (source, output, header) = (format!("{name}/a.comp"), format!("{name}/a.spv"), format!("{name}/shared.txt"));
    let folder = Folder::with(&[(&source, SHADER), (&header, "\n"), ("Makefile", "include a.d\n%.spv:\n\tfalse\n")]);
    folder.opt(&[&source, "-o", &output, "--depfile", "a.d"], 0);
    let question =
        || Command::new("make").arg("-q").current_dir(&folder).output().expect("make is on PATH").status.code();
    assert_eq!(question(), Some(0));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(10);
    std::fs::File::options().write(true).open(folder.path(&header)).unwrap().set_modified(later).unwrap();
    assert_eq!(question(), Some(1));
}
