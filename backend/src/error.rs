//! Why a module could not be optimized.

/// Why [`optimize`](crate::optimize) failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not valid SPIR-V, or is past a stated limit.
    #[error("invalid SPIR-V: {0}")]
    Invalid(String),
    /// The options name something that does not exist.
    #[error("{0}")]
    Usage(String),
    /// The input uses something that the optimizer cannot represent, or HLSL cannot be legalized. Without `strict`, an
    /// error only where the input is no answer: it is not yet valid, or the options fix its constants.
    #[error("cannot optimize this module: {0}")]
    Unsupported(String),
    /// A fault of the optimizer. An error in the same cases.
    #[error("internal error: {0}")]
    Internal(String),
}
