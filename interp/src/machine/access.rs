//! Pointers, and loads, stores and atomics through them.

use spirv::Op;

use super::faults::Detail;
use super::{Machine, Who};
use crate::code::{Access, Atomic, Bound, Chain, VIEW_SHIFT};
use crate::memory::{FIRST_BUFFER, Place, SHARED, Spot};
use crate::module::Site;
use crate::number::Num;
use crate::race::Use;
use crate::registers::{Flaw, Lane, Mark, Slot};

const OFFSETS: u64 = (1 << VIEW_SHIFT) - 1;

#[inline]
fn read_bytes(bytes: &[u8], at: usize, count: u64) -> u64 {
    match (count, &bytes[at..]) {
        (4, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]).into(),
        (_, rest) => rest[..count as usize].iter().rfold(0, |high, &low| high << 8 | u64::from(low)),
    }
}

impl Machine<'_> {
    pub(super) fn chain(&mut self, site: Site, chain: &Chain, lanes: &[Lane]) {
        for &lane in lanes {
            let (mut pointer, mut mark) = self.registers.get(chain.base, lane);
            for term in &chain.terms {
                pointer = pointer.wrapping_add(term.offset);
                let (index, its_mark) = self.registers.get(term.index, lane);
                let (index, view) = (term.num.signed(index), || self.views.get((pointer >> VIEW_SHIFT) as usize));
                let room = || view().map_or(0, |view| view.size).saturating_sub(pointer & OFFSETS);
                let count = || match term.bound {
                    Bound::Fixed(count) => count,
                    Bound::View => room().div_ceil(term.stride.max(1)),
                    _ => view().map_or(0, |view| view.following.into()),
                };
                let is_within = match term.bound {
                    Bound::None => true,
                    Bound::View => (index as u64).checked_mul(term.stride).is_some_and(|offset| offset < room()),
                    _ => (index as u64) < count(),
                };
                mark = mark.max(its_mark);
                if is_within {
                    pointer = pointer.wrapping_add((index as u64).wrapping_mul(term.stride));
                } else if mark == 0 {
                    let detail = Detail::Stray {
                        operand: term.operand,
                        index,
                        count: count(),
                        is_open: term.bound == Bound::View,
                    };
                    self.details.insert((site, lane), detail);
                    mark = Flaw::Stray.at(site);
                }
            }
            self.registers.set(chain.to, lane, (pointer.wrapping_add(chain.offset), mark));
        }
    }

    pub(super) fn read(&mut self, site: Site, moves: &[(Slot, Slot)], lanes: &[Lane]) {
        for &(to, from) in moves {
            self.registers.copy(lanes, to, from);
            if self.registers.worst_mark(to) >= Flaw::Unwritten.at(0) {
                for &lane in lanes {
                    let (bits, mark) = self.registers.get(to, lane);
                    let mark = self.loaded(site, lane, mark, Detail::Own(from));
                    self.registers.set(to, lane, (bits, mark));
                }
            }
        }
    }

    /// The mark of a value that is loaded.
    #[inline]
    fn loaded(&mut self, site: Site, lane: Lane, mark: Mark, place: Detail) -> Mark {
        if !(Flaw::Unwritten.at(0)..Flaw::Stray.at(0)).contains(&mark) {
            return mark;
        }
        self.details.insert((site, lane), place);
        Flaw::Undefined.at(site)
    }

    pub(super) fn load_own(&mut self, site: Site, pointer: Slot, slots: &[Slot], lanes: &[Lane]) {
        for &lane in lanes {
            let first = self.pointer(site, pointer, lane);
            for (index, &to) in (0..).zip(slots) {
                let from = first.map(|first| first as Slot + index);
                let (bits, mark) = from.map_or((0, 0), |from| self.registers.get(from, lane));
                let mark = self.loaded(site, lane, mark, Detail::Own(from.unwrap_or(0)));
                self.registers.set(to, lane, (bits, mark));
            }
        }
    }

    pub(super) fn store_own(&mut self, site: Site, pointer: Slot, slots: &[Slot], lanes: &[Lane]) {
        for &lane in lanes {
            let Some(first) = self.pointer(site, pointer, lane) else { continue };
            (first as Slot..)
                .zip(slots)
                .for_each(|(to, &from)| self.registers.set(to, lane, self.registers.get(from, lane)));
        }
    }

    /// A pointer that can be followed.
    #[inline]
    pub(super) fn pointer(&mut self, site: Site, slot: Slot, lane: Lane) -> Option<u64> {
        let (pointer, mark) = self.registers.get(slot, lane);
        (mark == 0 || self.bad_pointer(site, lane, mark)).then_some(pointer)
    }

    #[inline]
    fn locate(&mut self, site: Site, access: &Access, lane: Lane) -> Option<Spot> {
        let pointer = self.pointer(site, access.pointer, lane)?;
        if let Some(alignment) = access.alignment {
            return self.locate_address(site, lane, pointer, alignment, access.size);
        }
        let (index, offset) = ((pointer >> VIEW_SHIFT) as usize, pointer & OFFSETS);
        match self.views.get(index) {
            Some(view) if offset + access.size <= view.size => {
                Some(Spot { view: Some(index), store: view.store, at: view.base + offset })
            }
            _ => {
                self.past_view(site, lane, index, offset);
                None
            }
        }
    }

    fn locate_address(&mut self, site: Site, lane: Lane, address: u64, alignment: u64, size: u64) -> Option<Spot> {
        if !address.is_multiple_of(alignment) {
            self.misaligned(site, lane, address, alignment);
        }
        if self.cx.world.is_some() {
            return Some(Spot { view: None, store: FIRST_BUFFER, at: address });
        }
        let found = self.cx.memory.addresses.find(address).map(|(buffer, at)| Spot {
            view: None,
            store: FIRST_BUFFER + buffer,
            at,
        });
        let spot = found.filter(|spot| spot.at + size <= self.cx.memory.stores[spot.store].bytes.len() as u64);
        if spot.is_none() {
            self.wild_address(site, lane, address);
        }
        spot
    }

    /// Reads a scalar of the world, or writes it.
    fn in_world(&mut self, site: Site, lane: Lane, spot: Spot, num: Num, stored: Option<u64>) -> Option<u64> {
        let world = self.cx.world.as_mut()?;
        self.has_guessed |= spot.store == SHARED && stored.is_none();
        let place = match spot.view.map(|view| &self.views[view]) {
            _ if spot.store == SHARED => return None,
            Some(view) => Place::Bound(view.variable, view.index, spot.at),
            None => Place::Far(spot.at),
        };
        let is_atomic = !matches!(self.cx.program.module.at(site).op, Op::Store | Op::CopyMemory | Op::ExtInst);
        Some(world.access(place, num.bytes(), stored.map(|bits| (bits, num.is_float())), is_atomic).unwrap_or_else(
            || {
                self.wild_address(site, lane, spot.at);
                0
            },
        ))
    }

    #[inline]
    fn get(&mut self, site: Site, lane: Lane, spot: Spot, num: Num) -> (u64, Mark) {
        if let Some(bits) = self.in_world(site, lane, spot, num, None) {
            return (bits, 0);
        }
        let bits = read_bytes(&self.cx.memory.stores[spot.store].bytes, spot.at as usize, num.bytes());
        let is_marked = spot.store == SHARED && self.cx.world.is_none();
        (
            bits,
            if is_marked { self.shared_marks[self.grains(spot.at, num)].iter().fold(0, |a, &b| a.max(b)) } else { 0 },
        )
    }

    #[inline]
    fn set(&mut self, site: Site, lane: Lane, spot: Spot, num: Num, (bits, mark): (u64, Mark)) {
        if spot.store == SHARED {
            let grains = self.grains(spot.at, num);
            self.shared_marks[grains].fill(mark);
        } else if mark != 0 {
            self.undefined_output(site, lane, mark, spot);
        }
        if self.in_world(site, lane, spot, num, Some(bits)).is_none() {
            let (store, at) = (&mut self.cx.memory.stores[spot.store], spot.at as usize);
            match (num.bytes() as usize, store.bytes[at..].first_chunk_mut()) {
                (4, Some(word)) => *word = (bits as u32).to_le_bytes(),
                (count, _) => store.bytes[at..at + count].copy_from_slice(&bits.to_le_bytes()[..count]),
            }
            if spot.store != SHARED && !(num.is_float() && store.integers.is_empty()) {
                store.integers.resize(store.bytes.len().div_ceil(4), false);
                store.integers[at / 4..(at + num.bytes() as usize).div_ceil(4)].fill(!num.is_float());
            }
        }
    }

    #[inline]
    fn grains(&self, at: u64, num: Num) -> std::ops::Range<usize> {
        let shift = self.cx.program.grains[0].trailing_zeros();
        (at >> shift) as usize..((at + num.bytes()) >> shift) as usize
    }

    /// The group and the lane by which races know an invocation.
    #[inline]
    fn identity(&self, lane: Lane) -> Option<(u32, Lane)> {
        match &self.who {
            Who::Workgroup(_, index) => Some(((index % u64::from(u32::MAX)) as u32 + 1, lane)),
            Who::Fragments(pixels) if !self.is_helper(lane) => {
                Some(((pixels[lane as usize][1] << 16 | pixels[lane as usize][0]) + 1, 0))
            }
            // A vertex may run any number of times.
            _ => None,
        }
    }

    #[inline]
    pub(super) fn note(&mut self, site: Site, lane: Lane, spot: Spot, bytes: u64, what: Use, is_unanimous: bool) {
        if self.cx.memory.stores[spot.store].shadow.is_some()
            && let Some((group, own)) = self.identity(lane)
            && let Some(shadow) = &mut self.cx.memory.stores[spot.store].shadow
        {
            let now = self.order.touch(group, own, site);
            if let Some(earlier) =
                shadow.access(&self.order, spot.at as usize..(spot.at + bytes) as usize, now, what, is_unanimous)
            {
                self.race(spot, earlier, (now, what));
            }
        }
    }

    #[inline]
    pub(super) fn load(&mut self, site: Site, access: &Access, lane: Lane) {
        let Some(first) = self.locate(site, access, lane) else {
            return access.parts.iter().for_each(|part| self.registers.set(part.0, lane, (0, 0)));
        };
        for &(slot, offset, num) in &access.parts {
            let spot = Spot { at: first.at.wrapping_add(offset), ..first };
            self.note(site, lane, spot, num.bytes(), Use::Read, false);
            let (bits, mark) = self.get(site, lane, spot, num);
            let mark = self.loaded(site, lane, mark, Detail::Shared(spot.at));
            self.registers.set(slot, lane, (bits, mark));
        }
    }

    #[inline]
    pub(super) fn store(&mut self, site: Site, access: &Access, lane: Lane, lanes: &[Lane]) {
        let Some(first) = (!self.is_helper(lane)).then(|| self.locate(site, access, lane)).flatten() else { return };
        for &(slot, offset, num) in &access.parts {
            let (spot, value) = (Spot { at: first.at.wrapping_add(offset), ..first }, self.registers.get(slot, lane));
            if self.cx.memory.stores[spot.store].shadow.is_some() {
                let is_rewrite = self.get(site, lane, spot, num) == value;
                let same = |other: &Lane| {
                    [access.pointer, slot]
                        .iter()
                        .all(|&slot| self.registers.get(slot, *other) == self.registers.get(slot, lane))
                };
                // The last lane speaks for all, so that this stays linear.
                let is_unanimous = is_rewrite
                    && lane as usize + 1 == self.registers.width
                    && lanes.len() == self.registers.width
                    && lanes.iter().all(same);
                let what = if is_rewrite { Use::Rewrite } else { Use::Write };
                self.note(site, lane, spot, num.bytes(), what, is_unanimous);
            }
            self.set(site, lane, spot, num, value);
        }
    }

    pub(super) fn atomic(&mut self, site: Site, atomic: &Atomic, lanes: &[Lane]) {
        let (to, _, num) = atomic.access.parts[0];
        self.has_guessed = true;
        if atomic.releases != 0 && atomic.update.is_some() {
            self.order.barrier(None, atomic.releases, lanes);
        }
        for &lane in lanes {
            let Some(spot) = (!self.is_helper(lane)).then(|| self.locate(site, &atomic.access, lane)).flatten() else {
                self.registers.set(to, lane, (0, 0));
                continue;
            };
            self.note(
                site,
                lane,
                spot,
                num.bytes(),
                if atomic.update.is_some() { Use::AtomicWrite } else { Use::AtomicRead },
                false,
            );
            let (old, mark) = self.get(site, lane, spot, num);
            let mark = self.loaded(site, lane, mark, Detail::Shared(spot.at));
            self.registers.set(to, lane, (old, mark));
            if let Some(update) = atomic.update {
                let [value, comparator] = atomic.operands.map(|slot| self.registers.get(slot, lane));
                let new = num.wrap(update(num, old, value.0, comparator.0));
                self.set(
                    site,
                    lane,
                    spot,
                    num,
                    (new, value.1.max(comparator.1).max(if atomic.keeps { mark } else { 0 })),
                );
            }
            if let Some((group, _)) = self.identity(lane) {
                self.order.atomic(group, atomic.update.is_some(), atomic.is_heard);
            }
        }
    }
}
