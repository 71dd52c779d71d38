//! AmberScript files: loading them with the backend's front ends, and checking their `EXPECT` lines on a device.

mod check;
mod host;

use std::path::Path;

use spvhone_runtime::amber::{MAX_SCRIPT_SIZE, Script};

pub use check::{ScriptService, check};

use crate::Error;

/// Reads a script and compiles its shaders to valid modules. The files that it names are looked for beside it.
pub fn load(path: &Path) -> Result<Script, Error> {
    let bytes =
        read(path, MAX_SCRIPT_SIZE as u64).map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))?;
    parse(path, &String::from_utf8_lossy(&bytes))
}

/// As [`load`], for a text that stands in place of the file.
pub fn parse(path: &Path, text: &str) -> Result<Script, Error> {
    let mut host = host::Files::beside(path);
    Script::load(text, &mut host).map_err(|problem| {
        let message = format!("{}:{}: {}", path.display(), problem.line, problem.message);
        if host.tool_failed { Error::CouldNotRun(message) } else { Error::Input(message) }
    })
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    crate::file::read(path, limit, |size| format!("it has {size} bytes, past the limit of {} MiB", limit >> 20))
}
