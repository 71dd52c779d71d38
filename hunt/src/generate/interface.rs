//! The resources that every program has, and the job that fills them.

use spirv::{BuiltIn, Decoration, Op, StorageClass};
use spvhone_job::{Binding, Buffer, Command, Descriptor, DescriptorKind, Job, Pipeline, Shader, Stage, StageKind};

use super::builder::{Builder, Id, Ty};
use super::{Dice, Value};

pub const INVOCATIONS: u32 = 16;
pub const GROUPS: u32 = 2;
/// Words of each writable buffer that belong to one invocation.
pub const SLICE: u32 = 8;
/// Words of the read-only buffer, without its tail.
pub const INPUT: u32 = 64;
/// Vectors of the uniform buffer.
pub const UNIFORMS: u32 = 4;
/// Words that all invocations update atomically, each with one commutative operation.
pub const COUNTERS: u32 = 4;

/// The members of the push constant block, a word each.
pub const PUSH_NAMES: [&str; 6] = ["few", "some", "many", "divisor", "modulus", "word"];

pub const UVEC3: Ty = Ty::Vector(&Ty::Uint, 3);
pub const UVEC4: Ty = Ty::Vector(&Ty::Uint, 4);

pub struct Interface {
    /// The storage class of storage buffers in this SPIR-V version.
    pub storage: StorageClass,
    /// `readonly uint[]`
    pub input: Id,
    /// How many words `input` has after [`INPUT`]: fewer than would make a vector.
    pub tail: u32,
    /// `readonly uvec3[]`, bound without the padding of its last element, whose index is the first push constant.
    pub ragged: Id,
    /// `uint[]`
    pub data: Id,
    /// `uint[]` or `uvec4[]`, on the buffer of `data` or on its own.
    pub other: Id,
    pub other_is_vectors: bool,
    /// `uint counters[COUNTERS]; uint results[]`
    pub output: Id,
    /// `uvec4[UNIFORMS]`
    pub uniforms: Id,
    /// The type of that array.
    pub vectors: Id,
    pub push: Id,
    /// `shared uint[INVOCATIONS]`
    pub shared: Id,
    pub global_id: Id,
    pub local_id: Id,
    pub group_id: Id,
    /// The value of each push constant: three counts, two divisors and an arbitrary word.
    pub push_values: [u32; 6],
    /// Integer spec constants, with the values that the job gives them.
    pub specs: Vec<(Value, u32)>,
    pub spec_flag: Value,
    pub is_flag_set: bool,
    specialization: Vec<(u32, Vec<u8>)>,
    buffers: Vec<Buffer>,
    overlapping: bool,
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn strided(module: &mut Builder, element: Ty, length: Option<u32>) -> Id {
    let mut operands = vec![module.ty(element)];
    operands.extend(length.map(|length| module.constant(Ty::Uint, length)));
    let id = module.declare(if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray }, None, &operands);
    module.decorate(id, Decoration::ArrayStride, &[if element == Ty::Uint { 4 } else { 16 }]);
    id
}

/// A block whose members are `spacing` bytes apart.
fn block(module: &mut Builder, kind: Decoration, members: &[Id], spacing: u32) -> Id {
    let id = module.declare(Op::TypeStruct, None, members);
    module.decorate(id, kind, &[]);
    for member in 0..members.len() as u32 {
        module.decorate_member(id, member, Decoration::Offset, &[member * spacing]);
    }
    id
}

fn bind(module: &mut Builder, class: StorageClass, block: Id, binding: u32) -> Id {
    let id = module.variable(class, block, None);
    module.decorate(id, Decoration::DescriptorSet, &[0]);
    module.decorate(id, Decoration::Binding, &[binding]);
    id
}

fn built_in(module: &mut Builder, which: BuiltIn) -> Id {
    let ty = module.ty(Ty::Vector(&Ty::Uint, 3));
    let id = module.variable(StorageClass::Input, ty, None);
    module.decorate(id, Decoration::BuiltIn, &[which as u32]);
    id
}

impl Interface {
    pub fn declare(module: &mut Builder, dice: &mut Dice) -> Self {
        let (storage, kind) = match module.version {
            0 => (StorageClass::Uniform, Decoration::BufferBlock),
            _ => (StorageClass::StorageBuffer, Decoration::Block),
        };
        let (overlapping, other_is_vectors) = (dice.chance(60), dice.chance(30));
        let words = strided(module, Ty::Uint, None);
        let other_words = if other_is_vectors { strided(module, UVEC4, None) } else { words };
        let counters = strided(module, Ty::Uint, Some(COUNTERS));
        let blocks = [&[words][..], &[words], &[other_words], &[counters, words]]
            .map(|members| block(module, kind, members, 4 * COUNTERS));
        let [input, data, other, output] = [0, 1, 2, 3].map(|at| bind(module, storage, blocks[at], at as u32));
        if dice.chance(70) {
            module.decorate_member(blocks[0], 0, Decoration::NonWritable, &[]);
        } else {
            module.decorate(input, Decoration::NonWritable, &[]);
        }
        // Half of the overlapping pairs say so. The others are as glslang writes them, which the optimizer must honour.
        if dice.chance(50) {
            for id in [data, other] {
                module.decorate(id, if overlapping { Decoration::Aliased } else { Decoration::Restrict }, &[]);
            }
        }
        let triples = strided(module, UVEC3, None);
        let ragged = block(module, kind, &[triples], 0);
        module.decorate_member(ragged, 0, Decoration::NonWritable, &[]);
        let vectors = strided(module, UVEC4, Some(UNIFORMS));
        let uniforms = block(module, Decoration::Block, &[vectors], 0);
        let uint = module.ty(Ty::Uint);
        let push = block(module, Decoration::Block, &[uint; 6], 4);
        (0..).zip(PUSH_NAMES).for_each(|(member, name)| module.name_member(push, member, name));
        let tile = module.ty(Ty::Array(&Ty::Uint, INVOCATIONS));

        let spec_values = [dice.below(7), dice.integer(), dice.below(2)];
        let boolean = module.ty(Ty::Bool);
        let spec_ids = [
            module.declare(Op::SpecConstant, Some(uint), &[dice.below(7)]),
            module.declare(Op::SpecConstant, Some(uint), &[dice.integer()]),
            module.declare(dice.pick(&[Op::SpecConstantTrue, Op::SpecConstantFalse]), Some(boolean), &[]),
        ];
        for (number, id) in (0..).zip(spec_ids) {
            module.decorate(id, Decoration::SpecId, &[number]);
        }
        let spec = |id, ty, max| Value { id, ty, uniform: true, max };

        let [count, word, flag] = spec_values;
        let mut divisor = || dice.integer().clamp(1, u32::MAX - 1);
        let divisors = [divisor(), divisor()];
        let slices = GROUPS * INVOCATIONS * SLICE;
        let (tail, few) = (dice.below(4), dice.below(4));
        let sizes = [("input", INPUT + tail), ("data", slices), ("other", slices), ("output", COUNTERS + slices)];
        let buffers = (sizes.into_iter().chain([("uniforms", 4 * UNIFORMS), ("ragged", 4 * few + 3)]))
            .map(|(name, words)| {
                Buffer::new(name, bytes((0..words).map(|_| if name == "output" { 0 } else { dice.integer() })))
            })
            .collect();
        Interface {
            storage,
            input,
            tail,
            ragged: bind(module, storage, ragged, 5),
            vectors,
            data,
            other,
            other_is_vectors,
            output,
            uniforms: bind(module, StorageClass::Uniform, uniforms, 4),
            push: module.variable(StorageClass::PushConstant, push, None),
            shared: module.variable(StorageClass::Workgroup, tile, None),
            global_id: built_in(module, BuiltIn::GlobalInvocationId),
            local_id: built_in(module, BuiltIn::LocalInvocationId),
            group_id: built_in(module, BuiltIn::WorkgroupId),
            push_values: [few, 1 + dice.below(8), dice.below(20), divisors[0], divisors[1], dice.integer()],
            specs: vec![(spec(spec_ids[0], Ty::Uint, count), count), (spec(spec_ids[1], Ty::Uint, word), word)],
            spec_flag: spec(spec_ids[2], Ty::Bool, 1),
            is_flag_set: flag == 1,
            specialization: (0..).zip(spec_values).map(|(id, value)| (id, bytes([value]))).collect(),
            buffers,
            overlapping,
        }
    }

    pub fn job(self, name: String, words: Vec<u32>) -> Job {
        let mut stage = Stage::new(StageKind::Compute, 0, "main");
        stage.specialization = self.specialization;
        let mut pipeline = Pipeline::new(&name, vec![stage]);
        pipeline.push_constants = bytes(self.push_values);
        for (binding, buffer) in (0..).zip([0, 1, if self.overlapping { 1 } else { 2 }, 3, 4, 5]) {
            let kind = if buffer == 4 { DescriptorKind::UniformBuffer } else { DescriptorKind::StorageBuffer };
            pipeline.bindings.push(Binding { set: 0, binding, kind, descriptors: vec![Descriptor::buffer(buffer)] });
        }
        let mut job = Job::default();
        job.shaders.push(Shader { name, words });
        job.buffers = self.buffers;
        job.pipelines.push(pipeline);
        job.commands.push(Command::Dispatch { pipeline: 0, groups: [GROUPS, 1, 1], timed: false });
        job
    }
}
