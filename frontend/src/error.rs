//! The one error type.

use std::path::Path;

/// Why a shader could not be compiled or checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is at fault. Errors of compilation name the file.
    #[error("{0}")]
    Input(String),
    /// A tool is missing or has crashed, or this build lacks the front end.
    #[error("{0}")]
    Tool(String),
}

impl Error {
    pub(crate) fn input(name: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", name.display()))
    }
}
