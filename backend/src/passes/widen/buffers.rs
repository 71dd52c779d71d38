//! Reads and writes a storage buffer through second variables on its binding, which see it as units.
//!
//! By default a unit takes the place only of lanes that fill it and belong to one access, so no other byte is touched.
//! Separate reads join if no unit can lie across the end of a buffer, where the lanes before the end would be lost. Other bytes are read
//! only if they are sure to be bound and this shader cannot write them; a unit need then not even start at a known byte.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::access::Access;
use super::{Means, bits};
use crate::analysis::{Divergence, Ranges};
use crate::grammar::{Effect, Op};
use crate::ir::{Builder, Flags, Id, Ids, Module, Ty};
use crate::pass::Context;

/// Bytes that are read together: the first, and how many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Window {
    start: u32,
    size: u32,
}

/// Accesses at known distances that all run if one does, with nothing written between them.
struct Group {
    members: Vec<Access>,
    /// Their base is a multiple of this many bytes, 8 at most.
    alignment: u32,
    may_read_more: bool,
}

struct Widener<'a> {
    m: &'a mut Module,
    means: &'a Means,
    divergence: Divergence,
    ranges: Ranges,
    may_join: bool,
    /// The buffers whose other bytes may be read.
    spare: Vec<Id>,
    /// By buffer and bytes of a unit.
    views: FxHashMap<(Id, u32), Id>,
}

pub fn widen(m: &mut Module, cx: &Context, means: &Means) -> bool {
    let (divergence, options) = (Divergence::new(m, cx.options.lanes()), cx.options);
    let spare = if options.assume_whole_buffers { never_written(m, cx) } else { Vec::new() };
    let may_join = options.assume_whole_buffers;
    let mut widener =
        Widener { m, means, divergence, ranges: Ranges::default(), may_join, spare, views: FxHashMap::default() };
    let mut groups = Vec::new();
    widener.m.bodies().into_iter().for_each(|body| widener.gather(body, &mut groups));
    groups.iter().for_each(|group| widener.rewrite(group));
    !widener.views.is_empty()
}

/// The read-only buffers that overlap nothing that the shader writes.
fn never_written(m: &Module, cx: &Context) -> Vec<Id> {
    let is_write = |inst| {
        m.rough_effect(inst).contains(Effect::WRITES) && !matches!(m.op(inst), Op::ControlBarrier | Op::MemoryBarrier)
    };
    let target = |inst| if m.rough_effect(inst).is_unknown() { Id::NONE } else { m.root(m.arg(inst, 0)) };
    let targets: BTreeSet<Id> = m
        .find(is_write)
        .into_iter()
        .map(target)
        .filter(|&root| m.class_of(root).is_none() || m.is_buffer(root))
        .collect();
    let is_spare = |&buffer: &Id| {
        m.op(buffer) == Op::Variable
            && m[buffer].flags.contains(Flags::NON_WRITABLE)
            && targets.iter().all(|&root| m.op(root) == Op::Variable && !cx.aliasing().may_overlap(m, buffer, root))
    };
    if targets.len() > 64 { Vec::new() } else { m.globals.iter().copied().filter(is_spare).collect() }
}

impl Group {
    fn lanes(&self) -> impl Iterator<Item = Window> {
        self.members.iter().flat_map(|access| access.lanes.iter().map(|&start| Window { start, size: access.size }))
    }

    /// The window that each lane is taken from. One that is not listed is best read as it is.
    fn windows(&self, widest: u32) -> FxHashMap<Window, Window> {
        let bytes: BTreeSet<u32> = self.lanes().flat_map(|lane| lane.start..lane.start + lane.size).collect();
        let count = |start: u32, size: u32| bytes.range(start..start + size).count() as u32;
        let mut lanes: Vec<_> = self.lanes().collect();
        lanes.sort_by_key(|lane| (lane.start, lane.size));
        lanes.dedup();
        let mut windows = FxHashMap::default();
        if self.may_read_more && self.alignment < 4 {
            // A window that may start anywhere takes two units, and so pays from three lanes on.
            let mut rest = &lanes[..];
            while let Some(&first) = rest.first() {
                let near = rest
                    .iter()
                    .take_while(|lane| lane.size < 4 && lane.start + lane.size <= first.start + widest)
                    .count();
                let run = rest.split_off(..if near >= 3 { near } else { 1 }).unwrap_or_default();
                let size = run.iter().map(|lane| lane.start + lane.size - first.start).max().unwrap_or(0);
                let fits = |lane: &&Window| lane.size < 4 && (lane.start - first.start).is_multiple_of(lane.size);
                windows.extend(run.iter().filter(fits).map(|&lane| (lane, Window { start: first.start, size })));
            }
            return windows;
        }
        for lane in lanes {
            let is_worth = |&Window { start, size }: &Window| match self.may_read_more {
                true => size == 4 || count(start, 4) > 0 && count(start + 4, 4) > 0,
                false => count(start, size) == size,
            };
            let sizes = [8, 4].into_iter().filter(|&size| size <= widest.min(self.alignment) && size > lane.size);
            windows.extend(
                sizes
                    .map(|size| Window { start: lane.start / size * size, size })
                    .find(is_worth)
                    .map(|unit| (lane, unit)),
            );
        }
        windows
    }
}

impl Widener<'_> {
    fn gather(&self, region: Id, groups: &mut Vec<Group>) {
        let m = &*self.m;
        // The open groups of buffers that this module cannot write, and of the others.
        let mut open = [FxHashMap::default(), FxHashMap::default()];
        for inst in m.insts(region) {
            let effect = m.rough_effect(inst);
            if effect.may_leave() {
                open = Default::default();
                m.regions(inst).iter().for_each(|&inner| self.gather(inner, groups));
            } else if effect.contains(Effect::WRITES) && !open[1].is_empty() {
                open[1] = FxHashMap::default();
            }
            // One address for the whole subgroup makes plain loads, which are cheap.
            let access = Access::new(m, self.means, inst).filter(|_| !self.divergence.is_uniform(m, m.arg(inst, 0)));
            let Some(access) = access else { continue };
            let (key, open) =
                ((access.buffer, access.base.terms.clone()), &mut open[usize::from(effect != Effect::FIXED_READ)]);
            let place = if self.may_join && m.op(inst) == Op::Load {
                *open.entry(key).or_insert(groups.len())
            } else {
                groups.len()
            };
            if place == groups.len() {
                let zeros = access
                    .base
                    .terms
                    .iter()
                    .map(|&(term, factor)| factor.trailing_zeros() + self.ranges.of(m, term).zeros);
                let (alignment, may_read_more) = (1 << zeros.fold(3, u32::min), self.spare.contains(&access.buffer));
                groups.push(Group { members: Vec::new(), alignment, may_read_more });
            }
            groups[place].members.push(access);
        }
    }

    fn rewrite(&mut self, group: &Group) {
        let (windows, mut read) = (group.windows(self.means.widest), FxHashMap::<Window, Ids>::default());
        for access in &group.members {
            let lane_window = |&start: &u32| windows.get(&Window { start, size: access.size }).copied();
            let mut own: SmallVec<[_; 8]> = access.lanes.iter().map(lane_window).collect();
            if access.size == 4 && own.iter().any(Option::is_some) {
                own.iter_mut()
                    .zip(&access.lanes)
                    .for_each(|(window, &start)| _ = window.get_or_insert(Window { start, size: 4 }));
            }
            let Some(own) = own.into_iter().collect::<Option<SmallVec<[_; 8]>>>() else { continue };
            if self.m.op(access.inst) == Op::Store {
                self.store(access, &own);
                continue;
            }
            let lane = |(&start, window): (&u32, Window)| {
                let (words, byte) =
                    (read.entry(window).or_insert_with(|| self.read(group, access, window)), start - window.start);
                (words[byte as usize / 4], byte % 4)
            };
            let lanes: SmallVec<[_; 8]> = access.lanes.iter().zip(own).map(lane).collect();
            let (ty, mut build) = (self.m.ty(access.inst), self.m.before(access.inst));
            let value = if build.m.op(ty) == Op::TypeMatrix {
                matrix(&mut build, ty, &lanes)
            } else {
                bits::value(&mut build, ty, &lanes)
            };
            self.m.replace_alone(access.inst, value);
        }
    }

    /// A pointer to the unit that holds the byte at an address.
    fn unit(&mut self, access: &Access, address: Id, size: u32) -> Id {
        let (m, buffer) = (&mut *self.m, access.buffer);
        let view = *self.views.entry((buffer, size)).or_insert_with(|| {
            let ty = bits::unit_type(m, size);
            m.declare_view(buffer, ty)
        });
        let (member, mut build) = (m.uint(0), m.before(access.inst));
        let index = build.with_constant(Op::ShiftRightLogical, address, size.ilog2().into());
        build.chain(view, &[member, index])
    }

    fn load(&mut self, access: &Access, byte: u32, size: u32) -> (Id, Id) {
        let address = access.address(&mut self.m.before(access.inst), byte);
        let pointer = self.unit(access, address, size);
        (address, self.m.before(access.inst).load(pointer))
    }

    /// The words of a window, from its first byte on.
    fn read(&mut self, group: &Group, access: &Access, Window { start, size }: Window) -> Ids {
        let unit_size = size.next_multiple_of(4);
        let (address, mut unit) = self.load(access, start, unit_size);
        if group.alignment < 4 && (group.may_read_more && (size < 4 || access.size < 4)) {
            let is_one_lane = size == access.size;
            let last = (!is_one_lane).then(|| self.load(access, start + size - 1, unit_size).1);
            let mut build = self.m.before(access.inst);
            let byte = build.with_constant(Op::BitwiseAnd, address, u64::from(unit_size - 1));
            let shift = build.with_constant(Op::ShiftLeftLogical, byte, 3);
            unit = build.binary(Op::ShiftRightLogical, unit, shift);
            if let Some(last) = last {
                // In two steps, as no shift may be by the whole width. If both units are one, this lands past the window.
                let (one, rest) =
                    (build.m.uint(1), build.with_constant(Op::BitwiseXor, shift, u64::from(8 * unit_size - 1)));
                let raised = build.binary(Op::ShiftLeftLogical, last, one);
                let raised = build.binary(Op::ShiftLeftLogical, raised, rest);
                unit = build.binary(Op::BitwiseOr, unit, raised);
            }
        }
        bits::words(&mut self.m.before(access.inst), unit)
    }

    /// Only a vector whose lanes follow one another.
    fn store(&mut self, access: &Access, windows: &[Window]) {
        let value = self.m.arg(access.inst, 1);
        if self.m.shape_of(value).is_none() || !access.lanes.windows(2).all(|pair| pair[0] + access.size == pair[1]) {
            return;
        }
        let words = bits::to_words(&mut self.m.before(access.inst), value);
        for same in windows.chunk_by(Window::eq) {
            let (Window { start, size }, mut build) = (same[0], self.m.before(access.inst));
            let unit = bits::unit(&mut build, &words[(start - access.lanes[0]) as usize / 4..][..size as usize / 4]);
            let address = access.address(&mut build, start);
            let pointer = self.unit(access, address, size);
            self.m.before(access.inst).store(pointer, unit);
        }
        self.m.remove(access.inst);
    }
}

fn matrix(build: &mut Builder, ty: Ty, lanes: &[bits::Bits]) -> Id {
    let (column, count) = (build.m.inner(ty), build.m.lits(ty)[0] as usize);
    let columns: Ids = lanes.chunks(lanes.len() / count).map(|lanes| bits::value(build, column, lanes)).collect();
    build.op(Op::CompositeConstruct, ty, &columns)
}
