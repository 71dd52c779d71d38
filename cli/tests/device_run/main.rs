//! `spvhone run` and `spvhone devices` on a device, as a user runs them.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod devices;
mod expectations;
mod features;

use std::process::Command;

use common::{Folder, in_project, printed};
use serde::Deserialize;

/// Doubles `data`, which starts as 1, 2, 3, 4. It has 13 lines.
const DOUBLE: &str = "#!amber
SHADER compute double GLSL
#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] *= 2; }
END
BUFFER data DATA_TYPE uint32 DATA 1 2 3 4 END
PIPELINE compute double
  ATTACH double
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN double 4 1 1
EXPECT data IDX 0 EQ 2 4 6 8
";

fn spvhone(command: &str) -> Command {
    let mut program = Command::new(common::PROGRAM);
    program.arg(command);
    program
}

/// What `run` prints for a script.
#[track_caller]
fn run(script: &str, flags: &[&str], code: i32) -> String {
    printed(Folder::with(&[("a.amber", script)]).spvhone("run a.amber").args(flags), code)
}

#[derive(Deserialize)]
struct Report {
    devices: Vec<spvhone_job::DeviceInfo>,
    cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    name: String,
    status: String,
    message: String,
}

fn report(command: &mut Command) -> Report {
    let output = command.arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// Counts the cases where the test runner does not hide it.
fn tally(title: &str, cases: &[Case]) {
    use std::io::Write;
    let count = |status| cases.iter().filter(|case| case.status == status).count();
    let (passed, skipped) = (count("passed"), count("skipped"));
    _ = writeln!(std::io::stderr(), "{title}: {passed} of {} passed, {skipped} skipped", cases.len());
}
