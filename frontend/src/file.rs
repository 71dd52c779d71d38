//! Reads a shader, within a limit.

use std::io::Read;
use std::path::Path;

use crate::Error;

/// The largest file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let file = std::fs::File::open(path).map_err(|error| Error::input(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    check_size(path, size)?;
    read(path, file, size as usize)
}

pub(crate) fn read(name: &Path, reader: impl Read, expected_size: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected_size);
    reader.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::input(name, error))?;
    check_size(name, bytes.len() as u64).map(|()| bytes)
}

fn check_size(name: &Path, size: u64) -> Result<(), Error> {
    if size > MAX_FILE_SIZE as u64 {
        return Err(Error::input(name, format!("a shader may have at most {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(())
}
