//! A hash table of nodes whose hashes the caller works out.

use super::Id;

/// Open addressing, never more than half full. For the few dozen values of a small shader, and with the hash in hand,
/// this takes a third of the instructions of the standard table.
#[derive(Clone)]
pub struct HashIndex {
    /// A power of two of them. A free one has no node.
    slots: Vec<(u32, Id)>,
    room: usize,
}

impl HashIndex {
    pub fn with_capacity(count: usize) -> HashIndex {
        let size = (2 * count).next_power_of_two().max(32);
        let mut slots = Vec::with_capacity(size);
        slots.resize(size, (0, Id::NONE));
        HashIndex { slots, room: size / 2 }
    }

    /// The place of the node with this hash that `is_sought` accepts, or else a free one.
    #[inline(always)]
    fn place(&self, hash: u32, is_sought: impl Fn(Id) -> bool) -> usize {
        let mut place = hash as usize;
        loop {
            place &= self.slots.len() - 1;
            let (other, node) = self.slots[place];
            if node.is_none() || (other == hash && is_sought(node)) {
                return place;
            }
            place += 1;
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_sought: impl Fn(Id) -> bool) -> Option<Id> {
        self.slots[self.place(hash, is_sought)].1.get()
    }

    /// Adds a node beside any others with its hash.
    #[inline(always)]
    pub fn add(&mut self, hash: u32, node: Id) {
        *self.claim(hash, false) = node;
    }

    /// The only node with this hash, or none. The caller leaves one there.
    #[inline(always)]
    pub fn slot(&mut self, hash: u32) -> &mut Id {
        self.claim(hash, true)
    }

    #[inline(always)]
    fn claim(&mut self, hash: u32, may_be_taken: bool) -> &mut Id {
        if self.room == 0 {
            self.rebuild(self.slots.len(), &|_| true);
        }
        let place = self.place(hash, |_| may_be_taken);
        let slot = &mut self.slots[place];
        self.room -= usize::from(slot.1.is_none());
        slot.0 = hash;
        &mut slot.1
    }

    pub fn retain(&mut self, keep: impl Fn(Id) -> bool) {
        self.rebuild(self.slots.iter().filter(|&&(_, node)| node.is_some() && keep(node)).count() + 1, &keep);
    }

    #[cold]
    fn rebuild(&mut self, count: usize, keep: &dyn Fn(Id) -> bool) {
        let old = std::mem::replace(self, HashIndex::with_capacity(count));
        old.slots
            .into_iter()
            .filter(|&(_, node)| node.is_some() && keep(node))
            .for_each(|(hash, node)| self.add(hash, node));
    }
}
