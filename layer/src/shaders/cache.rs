//! Optimized modules on disk, shared by all processes.
//!
//! A file is named by its key, appears whole or not at all, and starts with a hash of the key and the words. The key
//! covers the build of the layer, so no other version ever reads it.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use spvhone_job::store;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hit renews a file's date only if it is older, as that costs a write.
const FRESH: Duration = Duration::from_secs(3600);

pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// What this process may still write before it looks at the size of the whole.
    room: AtomicU64,
}

impl Cache {
    pub fn new(folder: PathBuf, limit: u64) -> Cache {
        Cache { folder, limit, room: AtomicU64::new(0) }
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}"))
    }

    pub fn get(&self, key: u128, warn: impl FnOnce(String)) -> Option<Vec<u32>> {
        let path = self.path(key);
        let file = path.metadata().ok().filter(|file| file.is_file() && file.len() <= self.limit)?;
        let bytes = std::fs::read(&path).ok()?;
        let is_whole = |(sum, rest): &(&[u8; 8], &[u8])| **sum == xxh3_64_with_seed(rest, key as u64).to_le_bytes();
        let Some((_, rest)) = bytes.split_first_chunk().filter(is_whole) else {
            warn(format!("a damaged entry of the cache in {} was made again", self.folder.display()));
            return None;
        };
        if file.modified().is_ok_and(|date| date.elapsed().is_ok_and(|age| age > FRESH)) {
            _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(rest.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    pub fn put(&self, key: u128, words: &[u32]) -> Result<(), String> {
        let words: &[u8] = bytemuck::cast_slice(words);
        let bytes = [&xxh3_64_with_seed(words, key as u64).to_le_bytes(), words].concat();
        let take = |room: u64| room.checked_sub(bytes.len() as u64);
        let written = store::write_whole(&self.path(key), &bytes).and_then(|()| {
            self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).map_or_else(|_| self.trim(), |_| Ok(()))
        });
        written.map_err(|error| format!("the cache in {} cannot be written: {}", self.folder.display(), error.kind()))
    }

    /// Removes the entries that were used longest ago until an eighth is free. Other files are not touched.
    fn trim(&self) -> std::io::Result<()> {
        let is_ours = |entry: &std::fs::DirEntry| entry.file_name().to_str().is_some_and(store::is_named_by_hash);
        let describe = |entry: std::fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), entry.path()))
        };
        let mut entries: Vec<_> = self.folder.read_dir()?.flatten().filter(is_ours).filter_map(describe).collect();
        entries.sort();
        let (mut size, spare): (u64, _) = (entries.iter().map(|entry| entry.1).sum(), self.limit / 8);
        for (_, length, path) in entries {
            if size + spare > self.limit {
                // Another process may have been quicker.
                _ = std::fs::remove_file(path);
                size -= length;
            }
        }
        self.room.store(spare / 2, Ordering::Relaxed);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(cache: &Cache, key: u128) -> Option<Vec<u32>> {
        cache.get(key, |warning| panic!("{warning}"))
    }

    #[test]
    fn the_oldest_entries_go_at_the_limit_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, other) = (Cache::new(folder.path().into(), 8000), folder.path().join("notes.txt"));
        std::fs::write(&other, [0; 9000]).unwrap();
        for key in 0..50 {
            cache.put(key, &[key as u32; 100]).unwrap();
            let date = SystemTime::now() - Duration::from_secs(100 - key as u64);
            File::open(cache.path(key)).unwrap().set_modified(date).unwrap();
        }
        let kept: Vec<_> = (0..50).filter(|&key| get(&cache, key) == Some(vec![key as u32; 100])).collect();
        assert!((15..=19).contains(&kept.len()) && kept[0] == 50 - kept.len() as u128 && other.exists(), "{kept:?}");
    }

    #[test]
    fn a_cut_changed_or_misplaced_entry_is_never_used() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), 8000);
        cache.put(1, &[1, 2, 3]).unwrap();
        let whole = std::fs::read(cache.path(1)).unwrap();
        for (key, bytes) in [(1, &whole[..16]), (1, &[]), (1, &[&whole[..19], &[9]].concat()), (2, &whole)] {
            std::fs::write(cache.path(key), bytes).unwrap();
            let mut warning = String::new();
            assert_eq!(cache.get(key, |text| warning = text), None);
            assert!(warning.contains("damaged"));
        }
    }
}
