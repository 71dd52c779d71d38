//! Reads the files that flags and scripts name.

use std::io::Read;
use std::path::Path;

/// The contents of a regular file of at most `limit` bytes. `too_large` words the refusal of a larger one's size.
pub(crate) fn read(path: &Path, limit: u64, too_large: impl FnOnce(u64) -> String) -> Result<Vec<u8>, String> {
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
