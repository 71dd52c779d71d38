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
