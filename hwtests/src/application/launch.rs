//! Runs an application to its end.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use spvhone_layer::Settings;
use spvhone_layer::journal::Record;

use super::Layer;
use super::waiting::{Ending, Waiter};
use crate::Error;

pub struct Application {
    command: Vec<OsString>,
    layer: Layer,
    /// For the journals.
    scratch: tempfile::TempDir,
    waiter: Waiter,
}

/// One run, to its end.
pub struct Run {
    /// Its exit code, or as a shell gives it for a signal.
    pub code: u8,
    /// Whether the user asked it to stop.
    pub was_interrupted: bool,
    pub record: Record,
    pub wall: Duration,
    /// What the user should know: the layer's notes, and a signal that ended it.
    pub notes: Vec<String>,
}

fn no_scratch(error: io::Error) -> Error {
    Error::CouldNotRun(format!(
        "the layer's report cannot be kept in {}: {}",
        std::env::temp_dir().display(),
        error.kind()
    ))
}

impl Application {
    /// From the program and its arguments.
    pub fn new(command: &[OsString]) -> Result<Application, Error> {
        let scratch = tempfile::Builder::new().prefix("spvhone-").tempdir().map_err(no_scratch)?;
        Ok(Application {
            command: command.to_vec(),
            layer: Layer::install(Some(scratch.path()))?,
            scratch,
            waiter: Waiter::default(),
        })
    }

    /// The program's file name. Its folder and its arguments may be private.
    pub fn name(&self) -> String {
        Path::new(&self.command[0]).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn run(&mut self, settings: &Settings) -> Result<Run, Error> {
        let journal = tempfile::tempdir_in(&self.scratch).map_err(no_scratch)?;
        let settings = Settings { journal: Some(journal.path().into()), ..settings.clone() };
        let (program, start) = (&self.command[0], Instant::now());
        let child = Command::new(program).args(&self.command[1..]).envs(self.layer.variables(&settings)).spawn();
        let child = child.map_err(|error| Error::Input(format!("cannot start {}: {error}", program.display())))?;
        let Ending { status, signal, was_interrupted } = self
            .waiter
            .wait(child)
            .map_err(|error| Error::CouldNotRun(format!("cannot wait for the application: {error}")))?;
        let (wall, record) = (start.elapsed(), Record::read(journal.path()).map_err(no_scratch)?);
        let mut notes: Vec<_> = record.notes.iter().cloned().collect();
        if record.devices.is_empty() {
            notes.push("the application created no device through the Vulkan loader, so the layer saw nothing".into());
        }
        notes.extend(signal.iter().map(|(_, name)| format!("the application was ended by {name}")));
        let code = status.code().or(signal.map(|(number, _)| 128 + number)).unwrap_or(1) as u8;
        Ok(Run { code, was_interrupted, record, wall, notes })
    }
}
