//! Which dispatches are recorded: the first of each kind of work, and one from a later command buffer, as the first
//! often runs on empty buffers.

use std::sync::{LazyLock, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::bound::Groups;
use crate::sync::lock;

/// Past this many kinds of work of one pipeline, such as with the time among its push constants, the rest count as one.
const MAX_KINDS: usize = 64;
const SAMPLES: usize = 2;

static KINDS: LazyLock<Mutex<FxHashMap<u64, FxHashSet<u64>>>> = LazyLock::new(Mutex::default);
/// For each kind of work, the recordings that hold a snapshot of it.
static CLAIMS: LazyLock<Mutex<FxHashMap<[u64; 2], Vec<u64>>>> = LazyLock::new(Mutex::default);

/// A key for a pipeline's push constants and group count.
pub fn work_key(pipeline: u64, push: &[u8], groups: Groups) -> u64 {
    let counts = if let Groups::Direct(counts) = groups { counts } else { [0; 3] };
    let key = xxh3_64_with_seed(bytemuck::cast_slice(&counts), xxh3_64_with_seed(push, 0));
    let mut kinds = lock(&KINDS);
    let known = kinds.entry(pipeline).or_default();
    known.extend((known.len() < MAX_KINDS).then_some(key));
    if known.contains(&key) { key } else { 0 }
}

/// The right to take one of a kind's snapshots.
pub struct Claim {
    pub work: [u64; 2],
    recording: u64,
}

impl Claim {
    pub fn new(work: [u64; 2], recording: u64) -> Option<Claim> {
        let mut claims = lock(&CLAIMS);
        let holders = claims.entry(work).or_default();
        (holders.len() < SAMPLES && !holders.contains(&recording)).then(|| {
            holders.push(recording);
            Claim { work, recording }
        })
    }

    /// For commands that were never submitted.
    pub fn give_back(&self) {
        lock(&CLAIMS).entry(self.work).or_default().retain(|&holder| holder != self.recording);
    }
}
