//! Finds two accesses to one place that nothing orders, whichever of them ran first.
//!
//! Each place remembers its last write, two reads and two atomic writes. Of several it keeps those that are hardest to
//! order: one from another workgroup, and one from another subgroup.

use rustc_hash::FxHashMap;

use crate::code::{Memory, Scope};
use crate::module::{SITE_BITS, Site};
use crate::registers::Lane;

/// The places of a page, which is made when one of them is first touched.
const PAGE: usize = 1024;

const LANE_BITS: u32 = 10;
pub const MAX_LANES: usize = 1 << LANE_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    AtomicRead,
    Write,
    /// A write that cannot change what anyone reads, as it stores what is there.
    Rewrite,
    AtomicWrite,
}

impl Use {
    pub fn writes(self) -> bool {
        !matches!(self, Use::Read | Use::AtomicRead)
    }
}

/// One access.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    /// Its workgroup, from 1. A fragment is a group of its own.
    pub group: u32,
    clock: u32,
    /// The site, the lane, and above them whether it is an atomic read or a rewrite.
    packed: u32,
}

impl Touch {
    pub fn site(self) -> Site {
        self.packed % (1 << SITE_BITS)
    }

    pub fn lane(self) -> Lane {
        ((self.packed >> SITE_BITS) % (1 << LANE_BITS)) as Lane
    }

    fn is_special(self) -> bool {
        self.packed >> 31 == 1
    }
}

/// What orders the accesses of the running workgroup. Its clock ticks at each barrier.
#[derive(Default)]
pub struct Order {
    clock: u32,
    /// When all invocations last met, and those of each subgroup.
    met: u32,
    subgroups: Vec<u32>,
    subgroup_shift: u32,
    /// By kind of memory: its last memory barrier, and the last one before the invocations met.
    fenced: [u32; 3],
    visible: [u32; 3],
    /// For each group and kind of memory, the last memory barrier that an atomic write has followed.
    released: FxHashMap<(u32, u8), u32>,
    /// Whether the group has acted on the result of an atomic.
    acquired: bool,
}

impl Order {
    pub fn start_group(&mut self, width: usize, subgroup_size: u16) {
        (self.clock, self.met, self.fenced, self.visible, self.acquired) = Default::default();
        self.subgroup_shift = subgroup_size.trailing_zeros();
        self.subgroups.clear();
        self.subgroups.resize(width.div_ceil(subgroup_size.into()), 0);
    }

    pub fn barrier(&mut self, scope: Option<Scope>, memories: u8, lanes: &[Lane]) {
        self.clock = self.clock.saturating_add(1);
        (0..3).filter(|memory| memories >> memory & 1 == 1).for_each(|memory| self.fenced[memory] = self.clock);
        match scope {
            Some(Scope::Workgroup) => (self.met, self.visible) = (self.clock, self.fenced),
            Some(Scope::Subgroup) => {
                lanes.iter().for_each(|lane| self.subgroups[usize::from(lane >> self.subgroup_shift)] = self.clock)
            }
            None => {}
        }
    }

    /// Which atomic pairs with which is not followed: what a group released counts as seen by any that has acquired.
    pub fn atomic(&mut self, group: u32, writes: bool, is_heard: bool) {
        self.acquired |= is_heard;
        for (memory, &fenced) in (0..).zip(&self.fenced).filter(|&(_, &fenced)| writes && fenced > 0) {
            // Workgroup memory is fresh in each group, so one entry serves all.
            self.released.insert((if memory == Memory::Shared as u8 { 0 } else { group }, memory), fenced);
        }
    }

    pub fn end_group(&mut self) {
        self.released.remove(&(0, Memory::Shared as u8));
    }

    pub fn touch(&self, group: u32, lane: Lane, site: Site) -> Touch {
        Touch { group, clock: self.clock, packed: u32::from(lane) << SITE_BITS | site }
    }

    /// Whether the invocations met between the two, which is not enough for a write to a buffer or an image.
    pub fn have_met(&self, earlier: Touch, now: Touch) -> bool {
        earlier.group == now.group && earlier.clock < self.met
    }

    fn share_a_subgroup(&self, a: Touch, b: Touch) -> bool {
        a.lane() >> self.subgroup_shift == b.lane() >> self.subgroup_shift
    }

    #[inline]
    fn orders(&self, memory: Memory, earlier: Touch, wrote: bool, now: Touch) -> bool {
        let by_barriers = if earlier.group == now.group {
            earlier.lane() == now.lane()
                || earlier.clock < if wrote { self.visible[memory as usize] } else { self.met }
                || self.share_a_subgroup(earlier, now)
                    && earlier.clock < self.subgroups[usize::from(now.lane() >> self.subgroup_shift)]
        } else {
            earlier.group == 0 || memory == Memory::Shared
        };
        let key = || (if memory == Memory::Shared { 0 } else { earlier.group }, memory as u8);
        by_barriers || self.acquired && self.released.get(&key()).is_some_and(|&clock| earlier.clock < clock)
    }

    #[inline]
    fn remember(&self, memory: Memory, [first, second]: &mut [Touch; 2], now: Touch) {
        let is_past = |touch: Touch| match touch.group == now.group {
            true => touch.lane() == now.lane() || touch.clock < self.met,
            false => touch.group == 0 || memory == Memory::Shared,
        };
        if is_past(*first) {
            *first = now;
        } else if is_past(*second) || first.group != now.group || !self.share_a_subgroup(*first, now) {
            *second = now;
        }
    }
}

struct Pages<T>(Vec<Option<Box<[T; PAGE]>>>);

impl<T: Copy + Default> Pages<T> {
    fn new(places: usize) -> Self {
        Pages(vec![None; places / PAGE + 1])
    }

    #[inline]
    fn get(&self, place: usize) -> Option<&T> {
        self.0[place / PAGE].as_ref().map(|page| &page[place % PAGE])
    }

    #[inline]
    fn make(&mut self, place: usize) -> &mut T {
        &mut self.0[place / PAGE].get_or_insert_with(|| Box::new([T::default(); PAGE]))[place % PAGE]
    }
}

/// The accesses to one buffer or image, or to workgroup memory.
pub struct Shadow {
    memory: Memory,
    /// A place has two to the power of this bytes.
    shift: u32,
    writes: Pages<Touch>,
    reads: Pages<[Touch; 2]>,
    atomics: Pages<[Touch; 2]>,
}

impl Shadow {
    /// `grain` divides the offset and the size of every access.
    pub fn new(memory: Memory, bytes: usize, grain: u64) -> Shadow {
        let shift = grain.trailing_zeros();
        let places = bytes >> shift;
        Shadow { memory, shift, writes: Pages::new(places), reads: Pages::new(places), atomics: Pages::new(places) }
    }

    /// Notes an access, and returns an earlier one that it races with. A write is `unanimous` if all invocations of
    /// the group make it.
    #[inline]
    pub fn access(
        &mut self,
        order: &Order,
        bytes: std::ops::Range<usize>,
        now: Touch,
        what: Use,
        is_unanimous: bool,
    ) -> Option<(Touch, Use)> {
        let (memory, mut found) = (self.memory, None);
        for place in bytes.start >> self.shift..=(bytes.end - 1) >> self.shift {
            let mut meet = |earlier: Touch, its: Use| {
                let races = !order.orders(memory, earlier, its.writes(), now);
                if races && found.is_none_or(|(_, known)| known == Use::Rewrite) {
                    found = Some((earlier, its));
                }
                races
            };
            let write = self.writes.get(place).copied().unwrap_or_default();
            let is_after_change =
                meet(write, if write.is_special() { Use::Rewrite } else { Use::Write }) && !write.is_special();
            if !matches!(what, Use::AtomicRead | Use::AtomicWrite) {
                self.atomics.get(place).into_iter().flatten().for_each(|&atomic| _ = meet(atomic, Use::AtomicWrite));
            }
            for &read in self.reads.get(place).filter(|_| what.writes()).into_iter().flatten() {
                if !(read.is_special() && what == Use::AtomicWrite) {
                    meet(read, if read.is_special() { Use::AtomicRead } else { Use::Read });
                }
            }
            let special = Touch { packed: now.packed | 1 << 31, ..now };
            match what {
                Use::Read => order.remember(memory, self.reads.make(place), now),
                Use::AtomicRead => order.remember(memory, self.reads.make(place), special),
                Use::AtomicWrite => order.remember(memory, self.atomics.make(place), now),
                // A reader could still see the value from before the write that this one repeats.
                Use::Rewrite if is_after_change && !is_unanimous => {}
                Use::Rewrite => *self.writes.make(place) = special,
                Use::Write => *self.writes.make(place) = now,
            }
        }
        found
    }
}
