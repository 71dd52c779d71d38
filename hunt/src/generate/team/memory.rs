//! A team's buffers and workgroup memory, and the statements that use them.

use spirv::StorageClass::{StorageBuffer, Workgroup};
use spirv::{Decoration, MemorySemantics, Op, Scope};
use spvhone_job::{Binding, Buffer, Command, Descriptor, DescriptorKind, Job, Pipeline, Shader, Stage, StageKind};

use super::Team;
use super::packed::Packed;
use crate::Dice;
use crate::generate::builder::{Builder, Id, Ty};

/// The words at the start of the output, two for each kind of atomic.
const COUNTERS: u32 = 8;

pub struct Memory {
    /// `readonly struct { A a[]; B b[]; } records[]`, with each member's element and length, and the count of records.
    records: (Id, [(Packed, u32); 2], u32),
    /// Two elements for each invocation.
    own: (Id, Packed),
    /// The counters, and then each invocation's sum.
    output: Id,
    /// An element for each invocation of the workgroup.
    tiles: [(Id, Packed); 2],
    buffers: Vec<Buffer>,
}

fn array(module: &mut Builder, element: Id, length: Option<u32>, stride: u32) -> Id {
    let length = length.map(|length| module.constant(Ty::Uint, length));
    let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
    let id = module.declare(op, None, &[&[element], length.as_slice()].concat());
    module.decorate(id, Decoration::ArrayStride, &[stride]);
    id
}

fn bind(module: &mut Builder, binding: u32, element: Id, stride: u32) -> Id {
    let elements = array(module, element, None, stride);
    let block = module.declare(Op::TypeStruct, None, &[elements]);
    module.decorate(block, Decoration::Block, &[]);
    module.decorate_member(block, 0, Decoration::Offset, &[0]);
    let id = module.variable(StorageBuffer, block, None);
    module.decorate(id, Decoration::DescriptorSet, &[0]);
    module.decorate(id, Decoration::Binding, &[binding]);
    id
}

impl Memory {
    /// `counts` are of the invocations of a workgroup, and of the workgroups.
    pub fn declare(module: &mut Builder, dice: &mut Dice, is_narrow: bool, counts: [u32; 2]) -> Memory {
        let computes = dice.chance(60);
        let mut packed = |module: &mut Builder, is_shared: bool| {
            let packed = Packed::any(dice, is_narrow && (computes || !is_shared));
            packed.require(module, computes);
            (packed, 1 + dice.below(9))
        };
        let (members, own) = ([packed(module, false), packed(module, false)], packed(module, false).0);
        let tiles = [0, 0].map(|_| {
            let (packed, length) = (packed(module, true).0, module.constant(Ty::Uint, counts[0]));
            let element = packed.ty(module);
            let ty = module.intern(Op::TypeArray, None, &[element, length]);
            (module.variable(Workgroup, ty, None), packed)
        });
        let arrays = members.map(|(packed, length)| {
            let element = packed.ty(module);
            array(module, element, Some(length), packed.stride())
        });
        let ([(a, a_length), (b, b_length)], record) = (members, module.declare(Op::TypeStruct, None, &arrays));
        let second = (a.stride() * a_length).next_multiple_of(b.stride());
        let stride = (second + b.stride() * b_length).next_multiple_of(a.stride().max(b.stride()));
        (0..)
            .zip([0, second])
            .for_each(|(member, offset)| module.decorate_member(record, member, Decoration::Offset, &[offset]));
        let (records, count) = (bind(module, 0, record, stride), dice.pick(&[8, 8, 16, 5]));
        module.decorate(records, Decoration::NonWritable, &[]);
        let (own_type, uint, invocations) = (own.ty(module), module.ty(Ty::Uint), counts[0] * counts[1]);
        // With these bits no float of either width is a denormal, infinite or a NaN.
        let mut bytes = |count| (0..count).map(|_| dice.word() as u8 & 0xbb | 0x04).collect();
        let buffers = vec![
            Buffer::new("records", bytes(count * stride)),
            Buffer::new("own", bytes(2 * invocations * own.stride())),
            Buffer::new("output", bytes(4 * (COUNTERS + invocations))),
        ];
        let (own, output) = ((bind(module, 1, own_type, own.stride()), own), bind(module, 2, uint, 4));
        Memory { records: (records, members, count), own, output, tiles, buffers }
    }

    pub fn job(self, name: String, words: Vec<u32>, groups: [u32; 3]) -> Job {
        let (mut job, mut pipeline) =
            (Job::default(), Pipeline::new(&name, vec![Stage::new(StageKind::Compute, 0, "main")]));
        let bind = |binding: u32| Binding {
            set: 0,
            binding,
            kind: DescriptorKind::StorageBuffer,
            descriptors: vec![Descriptor::buffer(binding as usize)],
        };
        pipeline.bindings = (0..3).map(bind).collect();
        job.shaders.push(Shader { name, words });
        job.buffers = self.buffers;
        job.pipelines.push(pipeline);
        job.commands.push(Command::Dispatch { pipeline: 0, groups, timed: false });
        job
    }
}

impl Team {
    /// Reads neighbouring elements of one record.
    pub(super) fn read_run(&mut self) {
        let (records, members, count) = self.memory.records;
        let member = self.dice.below(2);
        let (packed, length) = members[member as usize];
        let run = 1 + self.dice.below(length.min(8 / packed.lanes));
        let record = if self.dice.chance(50) { self.row() } else { self.number(2) };
        let (record, starts) = (self.with(Op::UMod, record, count), length - run + 1);
        let (first, step) = (self.dice.below(starts), self.dice.pick(&[1, 2, 4]));
        let start = if self.dice.chance(50) { self.uint(first) } else { self.below(starts.div_ceil(step), 1) };
        let start = if start == self.uint(first) { start } else { self.with(Op::IMul, start, step) };
        let (zero, member, ty) = (self.uint(0), self.uint(member), packed.ty(&mut self.module));
        for offset in 0..run {
            let index = self.with(Op::IAdd, start, offset);
            let pointer = self.chain(StorageBuffer, ty, &[records, zero, record, member, index]);
            self.observe(StorageBuffer, pointer, packed);
        }
    }

    pub(super) fn use_own_element(&mut self) {
        let ((own, packed), unique, zero) = (self.memory.own, self.unique(), self.uint(0));
        for _ in 0..1 + self.dice.below(3) {
            let which = self.dice.below(2);
            let (which, ty) = (self.uint(which), packed.ty(&mut self.module));
            let index = self.scaled(unique, 2, which);
            let pointer = self.chain(StorageBuffer, ty, &[own, zero, index]);
            if self.dice.chance(50) { self.fill(pointer, packed) } else { self.observe(StorageBuffer, pointer, packed) }
        }
    }

    pub(super) fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let (scope, semantics) = (self.uint(Scope::Workgroup as u32), self.uint(semantics.bits()));
        (0..self.dice.pick(&[1, 1, 1, 2])).for_each(|_| self.effect(Op::ControlBarrier, &[scope, scope, semantics]));
    }

    /// Each writes one element of a tile, mostly its own, and reads some between two barriers.
    pub(super) fn exchange(&mut self) {
        let ((tile, packed), own, count) =
            (self.dice.pick(&self.memory.tiles), self.read(self.ids[3]), self.size.iter().product());
        let (ty, shift) = (packed.ty(&mut self.module), self.dice.pick(&[0, 0, 0, 1]));
        let shifted = self.with(Op::IAdd, own, shift);
        let place = if shift == 0 { own } else { self.with(Op::UMod, shifted, count) };
        let pointer = self.chain(Workgroup, ty, &[tile, place]);
        self.fill(pointer, packed);
        self.barrier();
        for _ in 0..1 + self.dice.below(2) {
            let index = if self.dice.chance(40) { own } else { self.below(count, 2) };
            let pointer = self.chain(Workgroup, ty, &[tile, index]);
            self.observe(Workgroup, pointer, packed);
        }
        self.barrier();
    }

    fn output(&mut self, index: Id) -> Id {
        let (uint, zero) = (self.module.ty(Ty::Uint), self.uint(0));
        self.chain(StorageBuffer, uint, &[self.memory.output, zero, index])
    }

    pub(super) fn atomic(&mut self) {
        let kind = self.dice.below(COUNTERS / 2);
        let (which, value) = (self.below(2, 1), self.number(1));
        let index = self.with(Op::IAdd, which, 2 * kind);
        let (pointer, scope, relaxed) = (self.output(index), self.uint(Scope::Device as u32), self.uint(0));
        let op = [self.dice.pick(&[Op::AtomicIAdd, Op::AtomicISub]), Op::AtomicXor, Op::AtomicUMax, Op::AtomicUMin]
            [kind as usize];
        self.emit(op, Ty::Uint, &[pointer, scope, relaxed, value]);
    }

    pub(super) fn store_sum(&mut self) {
        let (unique, sum) = (self.unique(), self.read(self.sum));
        let index = self.with(Op::IAdd, unique, COUNTERS);
        let pointer = self.output(index);
        self.effect(Op::Store, &[pointer, sum]);
    }
}
