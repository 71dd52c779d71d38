//! Reads four adjacent words of a read-only storage buffer with one load, through a second variable on the same
//! binding that sees the buffer as vectors. The words must start at a multiple of 16 bytes, and all must be read anyway.
//! AMD's drivers do this themselves; NVIDIA's and the software drivers do not.

mod view;

use rustc_hash::FxHashMap;
use spirv::Decoration as Kind;

use crate::analysis::{Bounds, Linear, Ranges, bounds};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};
use view::Views;

pub const MERGE_LOADS: Pass = Pass::new("merge-loads", merge_loads);

/// A load of some of the four words, and which of them it starts at.
type Member = (Id, u32);

struct Merger<'m> {
    m: &'m mut Module,
    views: Views,
    ranges: Ranges,
    /// The region of the function in hand.
    body: Id,
    changed: bool,
}

fn merge_loads(m: &mut Module, cx: &mut Context) -> bool {
    if cx.target.vector_loads == 0 || m.has_wide_offsets() {
        return false;
    }
    let mut merger = Merger { m, views: Views::default(), ranges: Ranges::default(), body: Id::NONE, changed: false };
    for body in merger.m.bodies() {
        merger.body = body;
        merger.region(body);
    }
    merger.changed
}

/// The index, in 32-bit words from the start of its buffer, of what a pointer reaches.
fn word_index(m: &Module, pointer: Id) -> Option<Linear> {
    let (mut ty, mut sum) = (m.pointee(m.root(pointer)), Linear::default());
    for index in m.path(pointer) {
        let member = m.int(index).map(|member| member as u32);
        let (bytes, times) = match m.op(ty) {
            Op::TypeStruct => (m.decoration(ty, member, Kind::Offset)?, None),
            Op::TypeArray | Op::TypeRuntimeArray => (m.decoration(ty, None, Kind::ArrayStride)?, Some(index)),
            Op::TypeVector => (4, Some(index)),
            _ => return None,
        };
        let words = (bytes % 4 == 0).then_some(bytes / 4)?;
        match times {
            Some(index) => sum.add_multiple(
                m,
                Some(index).filter(|&index| {
                    m.registers(m.ty(index)) == 1 && m.shape_of(index).is_some_and(|shape| shape.scalar.width() == 32)
                })?,
                words,
            ),
            None => sum.constant = sum.constant.wrapping_add(words),
        }
        ty = m.element(ty, member.unwrap_or(0).into());
    }
    Some(sum)
}

impl Merger<'_> {
    fn region(&mut self, region: Id) {
        let (mut groups, mut places) = (Vec::<(Id, Linear, Vec<Member>)>::new(), FxHashMap::default());
        for inst in self.m.insts(region).collect::<Vec<_>>() {
            if let Some((root, mut index)) = self.address(inst) {
                let lane = index.constant % 4;
                index.constant -= lane;
                let place = *places.entry((root, index.clone())).or_insert(groups.len());
                groups.extend((place == groups.len()).then(|| (root, index, Vec::new())));
                groups[place].2.push((inst, lane));
            } else if self.m.rough_effect(inst).may_leave() {
                // What follows may not run.
                places.clear();
                self.m.region_list(inst).into_iter().for_each(|inner| self.region(inner));
            }
        }
        for (root, index, members) in groups {
            let mask = |&(load, lane): &Member| ((1 << self.m.registers(self.m.ty(load))) - 1) << lane;
            // The first merge in a buffer must pay for reading its tail.
            let is_repeated = || self.m.ancestors(region).any(|around| self.m.op(around) == Op::Loop);
            let pays =
                members.len() > 3 || members.len() > 1 && (self.views.has_tail(self.body, root) || is_repeated());
            if pays && members.iter().fold(0, |read, member| read | mask(member)) == 0b1111 {
                self.merge(root, &index, &members);
            }
        }
    }

    /// The buffer and the word that a load starts at, if all but the constant part of that is a multiple of four.
    fn address(&self, load: Id) -> Option<(Id, Linear)> {
        let (m, ranges) = (&*self.m, &self.ranges);
        if m.op(load) != Op::Load
            || m.rough_effect(load) != Effect::FIXED_READ
            || !m.lits(load).is_empty()
            || m.is_fixed(load)
        {
            return None;
        }
        let (pointer, shape) = (m.arg(load, 0), m.shape_of(load)?);
        let root = m.root(pointer);
        if !m.is_storage_buffer(root)
            || bounds(m, root) == Bounds::Unknown
            || shape.scalar.width() != 32
            || shape.lanes > 4
        {
            return None;
        }
        let index = word_index(m, pointer)?;
        let is_aligned =
            index.terms.iter().all(|&(term, factor)| factor.trailing_zeros() + ranges.of(m, term).zeros >= 2);
        is_aligned.then_some((root, index))
    }

    fn merge(&mut self, root: Id, index: &Linear, members: &[Member]) {
        let (m, first) = (&mut *self.m, members[0].0);
        let element = vector_index(m, first, index);
        let words = self.views.read(m, self.body, first, root, element);
        for &(load, lane) in members {
            let (ty, parts) = (m.ty(load), &words[lane as usize..][..m.registers(m.ty(load)) as usize]);
            let vector = m.vector_type(m.ty(parts[0]), parts.len());
            let mut build = m.before(load);
            let value = if let &[word] = parts { word } else { build.op(Op::CompositeConstruct, vector, parts) };
            let value = build.cast(ty, value);
            m.replace_alone(load, value);
        }
        self.changed = true;
    }
}

/// The index of the vector that starts at a word, made before `at`.
fn vector_index(m: &mut Module, at: Id, word: &Linear) -> Id {
    let (uint, mut sum) = (m.uint_type(), m.uint(word.constant));
    let mut build = m.before(at);
    for &(term, factor) in &word.terms {
        let term = build.cast(uint, term);
        let multiple = build.with_constant(Op::IMul, term, factor.into());
        sum = build.binary(Op::IAdd, multiple, sum);
    }
    build.with_constant(Op::ShiftRightLogical, sum, 2)
}
