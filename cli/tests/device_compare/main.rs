//! `spvhone compare` and `spvhone tune` on a device, as a user runs it.

mod addresses;
mod bad_input;
mod blame;
#[path = "../common/mod.rs"]
mod common;
mod inputs;
mod interpreter;
mod passes;
mod reports;
mod sets;
#[cfg(target_os = "linux")]
mod survival;
mod tune;
mod vary;
mod verdicts;

use std::path::PathBuf;
use std::process::Command;

use common::{Folder, assert_says, printed};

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
    common::in_project("shaders")
}

impl Folder {
    /// With `a.comp` in it.
    fn new() -> Self {
        Folder::with(&[("a.comp", DOUBLE)])
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.read(name).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    fn command(&self, arguments: &str) -> Command {
        self.spvhone(&format!("compare --strict {arguments}"))
    }

    /// All that a run without timings prints, which must end with this code.
    #[track_caller]
    fn compare(&self, arguments: &str, code: i32) -> String {
        printed(self.command(arguments).arg("--no-timing"), code)
    }
}
