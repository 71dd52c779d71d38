//! The exit codes that all commands share.

use std::fmt::Display;
use std::path::Path;

use spvhone_frontend as frontend;

pub const HELP: &str =
    "Exit codes: 0 fine, 1 mismatch or failed check, 2 bad input or usage, 3 could not run or inconclusive.";

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine,
    /// A mismatch or a failed check.
    Failed,
    /// Bad input or usage.
    BadInput,
    /// Could not run, or inconclusive.
    CouldNotRun,
    /// The application that it ran failed with this code.
    Application(u8),
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Fine => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::CouldNotRun => 3,
            Self::Application(code) => code,
        }
    }

    /// The status of a whole made of two parts: the lower code other than 0, so that nothing hides a failed check.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Fine || (other != Self::Fine && other.code() < self.code()) { other } else { self }
    }
}

/// What a command returns: a status once it has printed its result, or a failure for `main` to print.
pub type Outcome = Result<Status, Failure>;

/// An error with its exit code.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Status::BadInput, message)
    }

    pub fn could_not_run(message: impl Display) -> Self {
        Self::new(Status::CouldNotRun, message)
    }

    /// Puts the file's name before the message.
    pub fn in_file(self, path: &Path) -> Self {
        Self::new(self.status, format!("{}: {}", path.display(), self.message))
    }
}

impl From<frontend::Error> for Failure {
    fn from(error: frontend::Error) -> Self {
        match error {
            frontend::Error::Input(_) => Self::bad_input(error),
            _ => Self::could_not_run(error),
        }
    }
}

impl From<spvhone_backend::Error> for Failure {
    fn from(error: spvhone_backend::Error) -> Self {
        match error {
            spvhone_backend::Error::Invalid(_) | spvhone_backend::Error::Usage(_) => Self::bad_input(error),
            _ => Self::could_not_run(error),
        }
    }
}

impl From<spvhone_hwtests::Error> for Failure {
    fn from(error: spvhone_hwtests::Error) -> Self {
        match error {
            spvhone_hwtests::Error::Input(_) => Self::bad_input(error),
            _ => Self::could_not_run(error),
        }
    }
}
