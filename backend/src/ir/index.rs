//! A hash table of nodes whose hashes the caller works out.

use hashbrown::HashTable;

use super::Id;

/// Each node is kept with its hash, so that growing looks at no node.
#[derive(Clone)]
pub struct HashIndex(HashTable<(u32, Id)>);

/// The table takes bits from both ends.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl HashIndex {
    pub fn with_capacity(count: usize) -> HashIndex {
        HashIndex(HashTable::with_capacity(count.max(14)))
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_sought: impl Fn(Id) -> bool) -> Option<Id> {
        self.0.find(widen(hash), |&(other, node)| other == hash && is_sought(node)).map(|&(_, node)| node)
    }

    /// Adds a node beside any others with its hash.
    #[inline(always)]
    pub fn add(&mut self, hash: u32, node: Id) {
        self.0.insert_unique(widen(hash), (hash, node), |entry| widen(entry.0));
    }

    /// The only node with this hash, or none. The caller leaves one there.
    #[inline(always)]
    pub fn slot(&mut self, hash: u32) -> &mut Id {
        let entry = self.0.entry(widen(hash), |entry| entry.0 == hash, |entry| widen(entry.0));
        &mut entry.or_insert((hash, Id::NONE)).into_mut().1
    }

    pub fn nodes(&self) -> impl Iterator<Item = Id> {
        self.0.iter().map(|entry| entry.1)
    }

    pub fn retain(&mut self, keep: impl Fn(Id) -> bool) {
        self.0.retain(|entry| keep(entry.1));
    }
}
