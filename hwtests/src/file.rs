//! Reads the files that flags and scripts name, within limits.

use std::io::Read;
use std::path::Path;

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

/// The contents of a regular file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    read_within(path, limit, |size| format!("it has {size} bytes, past the limit of {} MiB", limit >> 20))
}

fn read_within(path: &Path, limit: u64, too_large: impl FnOnce(u64) -> String) -> Result<Vec<u8>, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    if metadata.len() > limit {
        return Err(too_large(metadata.len()));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| error.to_string())
}
