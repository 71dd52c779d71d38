//! Contents in compressed chunks, each in a file that is named by its hash, so that equal ones are stored once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::ensure::ensure;
use crate::store;

/// Their folder in a capture.
pub const BLOBS: &str = "blobs";

/// The bytes of each chunk but the last. An output thus shares with its input all that the dispatch left alone.
const CHUNK: usize = 256 << 10;

fn name(chunk: &[u8]) -> String {
    format!("{:032x}", xxh3_128(chunk))
}

/// The bytes of a module, a buffer or an image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub size: u64,
    pub chunks: Vec<String>,
}

impl Contents {
    pub(super) fn check(&self) -> Result<(), String> {
        let is_hash = |name: &String| store::is_named_by_hash(name) && !store::is_unfinished(name);
        ensure!(self.chunks.iter().all(is_hash), "the name of a chunk is no hash");
        let count = self.chunks.len() as u64;
        ensure!(self.size.div_ceil(CHUNK as u64) == count, "{count} chunks cannot hold {} bytes", self.size);
        Ok(())
    }

    /// From the capture in this folder.
    pub(super) fn read(&self, capture: &Path) -> Result<Vec<u8>, String> {
        let (folder, mut bytes) = (capture.join(BLOBS), Vec::new());
        for own in &self.chunks {
            let (path, size) = (folder.join(own), CHUNK.min(self.size as usize - bytes.len()));
            ensure!(
                !folder.is_symlink() && !path.is_symlink(),
                "{BLOBS}/{own} is behind a link, which may lead anywhere"
            );
            let packed = store::read(&path, 4 * CHUNK as u64).map_err(|cause| format!("{BLOBS}/{own}: {cause}"))?;
            let chunk = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, CHUNK).ok();
            let chunk = chunk.filter(|chunk| chunk.len() == size && name(chunk) == *own);
            bytes.extend(chunk.ok_or_else(|| format!("{BLOBS}/{own} is damaged"))?);
        }
        Ok(bytes)
    }
}

/// Adds chunks to a capture.
pub struct Blobs {
    capture: PathBuf,
    /// The bytes that it may still write.
    room: u64,
    /// A file that it has not written itself may be damaged, and is written again.
    written: HashSet<String>,
}

impl Blobs {
    pub fn new(capture: PathBuf, room: u64) -> Blobs {
        Blobs { capture, room, written: HashSet::new() }
    }

    pub(super) fn capture(&self) -> &Path {
        &self.capture
    }

    pub(super) fn put(&mut self, bytes: &[u8]) -> Result<Contents, String> {
        let chunks = bytes.chunks(CHUNK).map(|chunk| {
            let name = name(chunk);
            if !self.written.contains(&name) {
                let packed = miniz_oxide::deflate::compress_to_vec(chunk, 1);
                self.room = self.room.checked_sub(packed.len() as u64).ok_or("it does not fit in --max-size")?;
                let written = store::write_whole(&self.capture.join(BLOBS).join(&name), &packed);
                written.map_err(|error| format!("it cannot be written: {}", error.kind()))?;
                self.written.insert(name.clone());
            }
            Ok(name)
        });
        Ok(Contents { size: bytes.len() as u64, chunks: chunks.collect::<Result<_, String>>()? })
    }
}
