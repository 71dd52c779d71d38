//! Arrays and strings, as C passes them.

use std::ffi::{CStr, c_char};

use spvhone_backend::Error;

/// # Safety
/// A pointer that is not null must reach `count` items.
pub unsafe fn slice<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T], Error> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(Error::Usage(format!("{name} is null"))),
        _ if !first.is_aligned() => Err(Error::Usage(format!("{name} is not aligned"))),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Error::Usage(format!("{name} is too long"))),
        // SAFETY: by the contract above.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// # Safety
/// The pointer is null or a C string.
pub unsafe fn text(pointer: *const c_char) -> Option<String> {
    // SAFETY: by the contract above.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}
