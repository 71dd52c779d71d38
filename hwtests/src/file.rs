//! Reads the files that flags and scripts name, within limits.

use std::path::Path;

use spvhone_job::store::read_within;

use crate::Error;

/// The largest buffer, image or input file.
pub(crate) const MAX_RESOURCE_BYTES: u64 = 1 << 30;

/// The longest side of an image.
pub(crate) const MAX_IMAGE_SIDE: u32 = 16384;

pub(crate) fn too_large(name: &str, size: u64) -> Error {
    Error::Input(format!("{name} would take {size} bytes, and the limit is {} MiB", MAX_RESOURCE_BYTES >> 20))
}

/// The contents of a buffer's or an image's file.
pub(crate) fn read_input(path: &Path) -> Result<Vec<u8>, String> {
    read_within(path, MAX_RESOURCE_BYTES, |size| too_large("the file", size).to_string())
}

/// As one word of a shell. What flags are usually made of needs no quotes.
pub(crate) fn quoted(word: &str) -> std::borrow::Cow<'_, str> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./:=@_".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
}
