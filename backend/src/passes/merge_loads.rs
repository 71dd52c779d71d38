//! Reads four adjacent words of a read-only storage buffer with one load, through a second variable on the same
//! binding that sees the buffer as vectors. The words must start at a multiple of 16 bytes, and all must be read anyway.
//! AMD's drivers do this themselves; NVIDIA's and the software drivers do not.

use rustc_hash::FxHashMap;
use spirv::{Decoration as Kind, StorageClass};

use super::Context;
use crate::analysis::{Bounds, Linear, Ranges, bounds};
use crate::grammar::{Effect, Op};
use crate::ir::{Flags, Id, Lits, Module};

/// A load of some of the four words, and which of them it starts at.
type Member = (Id, u32);

struct Merger<'m> {
    m: &'m mut Module,
    /// The vector view of each buffer.
    views: FxHashMap<Id, Id>,
    changed: bool,
}

pub fn merge_loads(m: &mut Module, cx: &mut Context) -> bool {
    if cx.target.vector_loads == 0 {
        return false;
    }
    let mut merger = Merger { m, views: FxHashMap::default(), changed: false };
    merger.m.bodies().into_iter().for_each(|body| merger.region(body));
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
            } else if self.m.rough_effect(inst) >= Effect::Unknown {
                // What follows may not run.
                places.clear();
                self.m.region_list(inst).into_iter().for_each(|inner| self.region(inner));
            }
        }
        for (root, index, members) in groups {
            let mask = |&(load, lane): &Member| ((1 << self.m.registers(self.m.ty(load))) - 1) << lane;
            if members.len() > 1 && members.iter().fold(0, |read, member| read | mask(member)) == 0b1111 {
                self.merge(root, &index, &members);
            }
        }
    }

    /// The buffer and the word that a load starts at, if all but the constant part of that is a multiple of four.
    fn address(&self, load: Id) -> Option<(Id, Linear)> {
        let (m, ranges) = (&*self.m, Ranges::default());
        if m.op(load) != Op::Load || m.rough_effect(load) != Effect::ReadOnly || !m.lits(load).is_empty() {
            return None;
        }
        let (pointer, shape) = (m.arg(load, 0), m.shape_of(load)?);
        let root = m.root(pointer);
        let is_storage =
            m.class_of(root) == Some(StorageClass::StorageBuffer) || m.has(m.pointee(root), Flags::BUFFER_BLOCK);
        if !is_storage || bounds(m, root) == Bounds::Unknown || shape.scalar.width() != 32 || shape.lanes > 4 {
            return None;
        }
        let index = word_index(m, pointer)?;
        let is_aligned =
            index.terms.iter().all(|&(term, factor)| factor.trailing_zeros() + ranges.of(m, term).zeros >= 2);
        is_aligned.then_some((root, index))
    }

    fn merge(&mut self, root: Id, index: &Linear, members: &[Member]) {
        let first = members[0].0;
        let whole = if self.m.registers(self.m.ty(first)) == 4 { first } else { self.load_vector(first, root, index) };
        let m = &mut *self.m;
        for &(load, lane) in members.iter().filter(|&&(load, _)| load != whole) {
            let (ty, lanes) = (m.ty(load), (lane..lane + m.registers(m.ty(load))).collect::<Vec<_>>());
            let part = m.vector_type(m.lane_type(m.ty(whole)), lanes.len());
            let mut build = m.before(load);
            let value = if lanes.len() == 1 {
                build.extract(whole, lane)
            } else {
                build.with_lits(Op::VectorShuffle, part, &[whole, whole], &lanes)
            };
            let value = build.cast(ty, value);
            m.replace_uses(load, value);
            m.remove(load);
        }
        self.changed = true;
    }

    fn load_vector(&mut self, at: Id, root: Id, index: &Linear) -> Id {
        let m = &mut *self.m;
        let view = *self.views.entry(root).or_insert_with(|| vector_view(m, root));
        let (uint, zero, mut sum) = (m.uint_type(), m.uint(0), m.uint(index.constant));
        let vector = m.vector_type(uint, 4);
        let pointer = m.intern(Op::TypePointer, Id::NONE, &[vector], &Lits::from_slice(m.lits(root)));
        let mut build = m.before(at);
        for &(term, factor) in &index.terms {
            let term = build.cast(uint, term);
            let multiple = build.with_constant(Op::IMul, term, factor.into());
            sum = build.binary(Op::IAdd, multiple, sum);
        }
        let element = build.with_constant(Op::ShiftRightLogical, sum, 2);
        let chain = build.op(Op::AccessChain, pointer, &[view, zero, element]);
        build.load(chain)
    }
}

/// Declares `readonly buffer { uvec4 v[]; }` on the binding of another buffer.
fn vector_view(m: &mut Module, buffer: Id) -> Id {
    let declare = |m: &mut Module, op, ty, args: &[Id], lits: &[u32], decorations: &[(Op, &[u32])]| {
        let id = m.create(op, ty, args, lits);
        let set: Vec<_> = decorations.iter().map(|&(op, lits)| m.new_decoration(op, lits)).collect();
        m[id].attrs = m.intern_attrs(set);
        m.add_global(id);
        id
    };
    let (uint, class) = (m.uint_type(), Lits::from_slice(m.lits(buffer)));
    let vector = m.vector_type(uint, 4);
    let array =
        declare(m, Op::TypeRuntimeArray, Id::NONE, &[vector], &[], &[(Op::Decorate, &[Kind::ArrayStride as u32, 16])]);
    let kind = if m.has(m.pointee(buffer), Flags::BUFFER_BLOCK) { Kind::BufferBlock } else { Kind::Block };
    let layout: [(Op, &[u32]); 3] = [
        (Op::Decorate, &[kind as u32]),
        (Op::MemberDecorate, &[0, Kind::Offset as u32, 0]),
        (Op::MemberDecorate, &[0, Kind::NonWritable as u32]),
    ];
    let block = declare(m, Op::TypeStruct, Id::NONE, &[array], &[], &layout);
    let pointer = m.intern(Op::TypePointer, Id::NONE, &[block], &class);
    let view = declare(m, Op::Variable, pointer, &[], &class, &[]);
    (m[view].attrs, m[view].flags) = (m[buffer].attrs, m[buffer].flags);
    for directive in
        m.directives.iter_mut().filter(|directive| directive.op == Op::EntryPoint && directive.ids.contains(&buffer))
    {
        directive.ids.push(view);
    }
    view
}
