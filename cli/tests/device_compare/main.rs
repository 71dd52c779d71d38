//! `spvhone compare` and `spvhone tune` on a device, as a user runs it.

mod bad_input;
mod blame;
mod inputs;
mod passes;
mod reports;
#[cfg(target_os = "linux")]
mod survival;
mod tune;
mod verdicts;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// Doubles `count` floats, with a place for one more statement.
const DOUBLE: &str = "#version 450
// spvhone: --groups 4 --push count=256 --buffer source:len=256,range=1..2 --buffer result:len=256,const=0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) buffer Result { float result[]; };
layout(push_constant) uniform Params { uint count; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    result[i] = source[i] * 2.0;
    /* more */
}
";

/// For [`DOUBLE`]: hundreds of times the work, with the same result.
const SLOW: &str = "for (uint j = 0; j < count * 20; j++) result[i] = max(result[i], source[(i + j) % count]);";

fn double_and(statement: &str) -> String {
    DOUBLE.replace("/* more */", statement)
}

fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders")
}

/// A scratch folder in which the program runs, with `a.comp` in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("a.comp", DOUBLE);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.read(name).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    /// The arguments are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spvhone"));
        command.current_dir(&self.0).args(["compare", "--strict"]).args(arguments.split_whitespace());
        command
    }

    /// All that a run without timings prints, which must end with this code.
    #[track_caller]
    fn compare(&self, arguments: &str, code: i32) -> String {
        printed(self.command(arguments).arg("--no-timing").output().unwrap(), code)
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }
}

#[track_caller]
fn printed(output: Output, code: i32) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[track_caller]
fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no \"{wanted}\" in:\n{text}");
}
