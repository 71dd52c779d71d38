//! Why a comparison came to no verdict.

use spvhone_frontend as frontend;
use spvhone_job::reflect;

use crate::isolate::Failure;

/// Why a comparison came to no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A shader, a flag or a file is at fault.
    #[error("{0}")]
    Input(String),
    /// The device lacks something, or no job can be made for this kind of shader.
    #[error("{0}")]
    Unsupported(String),
    /// There is no driver, or the driver crashed, lost the device or took too long.
    #[error("{0}")]
    CouldNotRun(String),
    /// The user pressed Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Says what was going on when the work could not run.
    pub(crate) fn during(self, what: impl std::fmt::Display) -> Self {
        match self {
            Self::CouldNotRun(cause) => Self::CouldNotRun(format!("{what}: {cause}")),
            other => other,
        }
    }
}

impl From<spvhone_job::Error> for Error {
    fn from(error: spvhone_job::Error) -> Self {
        use spvhone_job::Error::{Invalid, Limit, NoSuchDevice, Unsupported};
        match error {
            Invalid(_) | NoSuchDevice { .. } => Self::Input(error.to_string()),
            Unsupported(_) | Limit { .. } => Self::Unsupported(error.to_string()),
            _ => Self::CouldNotRun(error.to_string()),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Interrupted => Self::Interrupted,
            _ => Self::CouldNotRun(format!("the driver {failure}")),
        }
    }
}

impl From<frontend::Error> for Error {
    fn from(error: frontend::Error) -> Self {
        match error {
            frontend::Error::Input(message) => Self::Input(message),
            _ => Self::CouldNotRun(error.to_string()),
        }
    }
}

impl From<reflect::Error> for Error {
    fn from(error: reflect::Error) -> Self {
        Self::Input(error.to_string())
    }
}
