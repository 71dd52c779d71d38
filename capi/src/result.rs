//! What a call gives back.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use spvhone_backend::{Error, Optimized};

/// How a call went. Later versions may add failures.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum SpvhoneStatus {
    /// It did what was asked.
    Ok = 0,
    /// The module is no valid SPIR-V.
    Invalid = 1,
    /// An argument or an option is wrong.
    Usage = 2,
    /// The module has something that the optimizer does not take.
    Unsupported = 3,
    /// A fault of spvhone's own.
    Internal = 4,
}

/// What came of a call. It and all that it points to last until `spvhone_result_free`.
#[repr(C)]
pub struct SpvhoneResult {
    /// How the call went.
    pub status: SpvhoneStatus,
    /// The module, if the status is OK.
    pub words: *const u32,
    /// How many words it has.
    pub word_count: usize,
    /// The cause of a failure, or else the warnings, one to a line. It is UTF-8, and may be empty but not null.
    pub message: *const c_char,
}

/// What the caller sees comes first.
#[repr(C)]
struct Owner(SpvhoneResult, Vec<u32>, String);

pub(crate) fn answer(work: impl FnOnce() -> Result<Optimized, Error>) -> *mut SpvhoneResult {
    let done = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Internal("a panic".into())));
    let (status, words, message) = match done {
        Ok(optimized) => (SpvhoneStatus::Ok, optimized.words, optimized.warnings.join("\n")),
        Err(error) => {
            let status = match error {
                Error::Invalid(_) => SpvhoneStatus::Invalid,
                Error::Usage(_) => SpvhoneStatus::Usage,
                Error::Unsupported(_) => SpvhoneStatus::Unsupported,
                _ => SpvhoneStatus::Internal,
            };
            (status, Vec::new(), error.to_string())
        }
    };
    let (message, first) = (message + "\0", if words.is_empty() { std::ptr::null() } else { words.as_ptr() });
    let result = SpvhoneResult { status, words: first, word_count: words.len(), message: message.as_ptr().cast() };
    Box::into_raw(Box::new(Owner(result, words, message))).cast()
}

/// Frees a result.
///
/// # Safety
/// `result` is null, or is from this library and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvhone_result_free(result: *mut SpvhoneResult) {
    if !result.is_null() {
        // SAFETY: every result is the start of an owner.
        drop(unsafe { Box::from_raw(result.cast::<Owner>()) });
    }
}
