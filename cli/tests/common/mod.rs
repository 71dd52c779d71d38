//! What the tests of the command line share.

#![allow(dead_code, reason = "each test program uses a part")]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use spvhone_hwtests::Setup;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_spvhone");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Runs jobs in workers of the program.
pub fn isolated() -> Setup {
    let mut setup = Setup::default();
    setup.isolation.program = Some(PROGRAM.into());
    setup
}

/// A scratch folder in which the program runs.
pub struct Folder(tempfile::TempDir);

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        self.0.path()
    }
}

impl Folder {
    pub fn empty() -> Self {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self::empty();
        files.iter().for_each(|(name, contents)| _ = folder.write(name, contents));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn spvhone(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self).args(arguments.split_whitespace());
        command
    }
}

/// Standard output, and then standard error.
pub fn all_text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// All that a command prints, which must end with this code.
#[track_caller]
pub fn printed(command: &mut Command, code: i32) -> String {
    ended(command.output().unwrap(), code)
}

/// As [`printed`], for a command that has run.
#[track_caller]
pub fn ended(output: Output, code: i32) -> String {
    let text = all_text(&output);
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[track_caller]
pub fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no \"{wanted}\" in:\n{text}");
}
