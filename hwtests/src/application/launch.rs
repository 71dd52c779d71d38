//! Starts an application, passes signals on to it, and waits for its end.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use spvhone_layer::Settings;
use spvhone_layer::journal::Record;

use super::Layer;
use crate::Error;

pub struct Application {
    command: Vec<OsString>,
    layer: Layer,
    /// For the journals.
    scratch: tempfile::TempDir,
    signals: Option<SignalsInfo<WithRawSiginfo>>,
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
            signals: None,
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
        let (status, was_interrupted) = self
            .wait(child)
            .map_err(|error| Error::CouldNotRun(format!("cannot wait for the application: {error}")))?;
        let (wall, record) = (start.elapsed(), Record::read(journal.path()).map_err(no_scratch)?);
        let mut notes: Vec<_> = record.notes.iter().cloned().collect();
        if record.devices.is_empty() {
            notes.push("the application created no device through the Vulkan loader, so the layer saw nothing".into());
        }
        let name = |signal| Signal::try_from(signal).map_or(format!("signal {signal}"), |known| known.to_string());
        notes.extend(status.signal().map(|signal| format!("the application was ended by {}", name(signal))));
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8;
        Ok(Run { code, was_interrupted, record, wall, notes })
    }

    /// Handlers are set only now, so that the child inherits what this process did, such as from `nohup`.
    fn wait(&mut self, mut child: Child) -> io::Result<(ExitStatus, bool)> {
        let signals = match &mut self.signals {
            Some(signals) => signals,
            none => none.insert(SignalsInfo::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?),
        };
        let mut was_interrupted = false;
        loop {
            let ended = child.try_wait()?;
            for signal in if ended.is_some() { signals.pending() } else { signals.wait() } {
                was_interrupted |= matches!(signal.si_signo, SIGINT | SIGTERM);
                // What comes from the terminal has reached the application too.
                if ended.is_none() && signal.si_signo != SIGCHLD && signal.si_code <= 0 {
                    _ = kill(Pid::from_raw(child.id() as i32), Signal::try_from(signal.si_signo).ok());
                }
            }
            if let Some(status) = ended {
                return Ok((status, was_interrupted));
            }
        }
    }
}
