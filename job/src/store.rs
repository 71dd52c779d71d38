//! Files that several processes share, and that any of them may be killed in the middle of.
//!
//! Not part of the API: it is public only for spvhone's own crates.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// Starts the name of a file that is not yet whole.
const UNFINISHED: &str = ".spvhone-";

/// Writes a file whole or not at all, making its folder.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |name| File::create_new(name))?;
    file.write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}

/// Whether [`write_whole`] is writing a file of this name, or was killed over it.
pub fn is_unfinished(name: &str) -> bool {
    name.starts_with(UNFINISHED)
}

/// Whether a name is 128 bits in hex, or that of a file which is not yet whole.
pub fn is_named_by_hash(name: &str) -> bool {
    is_unfinished(name) || name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The contents of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    read_within(path, limit, |size| format!("it has {size} bytes, past the limit of {} MiB", limit >> 20))
}

/// As [`read`], with another message for a file of too many bytes.
pub fn read_within(path: &Path, limit: u64, too_large: impl FnOnce(u64) -> String) -> Result<Vec<u8>, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    if metadata.len() > limit {
        return Err(too_large(metadata.len()));
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| error.to_string())
}
