//! The C interface. `include/spvhone.h` is generated from this crate, so its comments are written for C.

#![deny(missing_docs, clippy::undocumented_unsafe_blocks)]

mod options;
mod raw;
mod result;

use std::ffi::c_char;

use spvhone_backend::{Error, Shader};

pub use options::*;
use raw::slice;
pub use result::*;

/// A module that is read once and optimized many times, from any number of threads at once.
pub struct SpvhoneShader(Shader);

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn spvhone_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Optimizes a module that is valid for Vulkan. The result is never null.
///
/// # Safety
/// `words` has `word_count` words. `options` is null for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvhone_optimize(
    words: *const u32,
    word_count: usize,
    options: *const SpvhoneOptions,
) -> *mut SpvhoneResult {
    // SAFETY: by the contract above.
    answer(|| unsafe { spvhone_backend::optimize(slice(words, word_count, "words")?, &read(options)?) })
}

/// Reads a module for `spvhone_shader_optimize`. The result has no words, and `*shader` is null unless it is OK.
///
/// # Safety
/// `words` has `word_count` words, which are not needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvhone_shader_parse(
    words: *const u32,
    word_count: usize,
    shader: *mut *mut SpvhoneShader,
) -> *mut SpvhoneResult {
    // SAFETY: by the contract above.
    answer(|| unsafe {
        if shader.is_null() {
            return Err(Error::Usage("shader is null".into()));
        }
        shader.write(std::ptr::null_mut());
        let parsed = Shader::parse(slice(words, word_count, "words")?)?;
        shader.write(Box::into_raw(Box::new(SpvhoneShader(parsed))));
        Ok(Default::default())
    })
}

/// As `spvhone_optimize`. Code that the options' constants switch off costs no time.
///
/// # Safety
/// `shader` is from `spvhone_shader_parse`, and is not freed meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvhone_shader_optimize(
    shader: *const SpvhoneShader,
    options: *const SpvhoneOptions,
) -> *mut SpvhoneResult {
    // SAFETY: by the contract above.
    answer(|| unsafe { slice(shader, 1, "shader")?[0].0.optimize(&read(options)?) })
}

/// Frees a shader.
///
/// # Safety
/// `shader` is null, or is from `spvhone_shader_parse` and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvhone_shader_free(shader: *mut SpvhoneShader) {
    if !shader.is_null() {
        // SAFETY: by the contract above.
        drop(unsafe { Box::from_raw(shader) });
    }
}
