//! An entry point as the machine runs it: blocks of steps on slots, with all types and composites gone.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, GroupOperation};

use crate::module::{Module, Site};
use crate::number::Num;
use crate::registers::{Mark, Scalar, Slot};
use crate::types::Types;

/// A pointer into a descriptor or into workgroup memory has the index of its view above this bit, and an offset below.
/// One to an invocation's own memory is a slot, and a device address is itself.
pub const VIEW_SHIFT: u32 = 40;

/// To, from.
pub type Moves = Box<[(Slot, Slot)]>;

pub struct Step {
    pub site: Site,
    pub action: Action,
}

pub enum Action {
    Scalar(Scalar),
    Copy(Moves),
    /// A load from a known place of the invocation's own.
    Read(Moves),
    /// Makes so many slots unwritten.
    Forget(Slot, u32),
    Chain(Chain),
    /// Through a pointer to the invocation's own memory.
    LoadOwn(Slot, Box<[Slot]>),
    StoreOwn(Slot, Box<[Slot]>),
    Load(Access),
    Store(Access),
    Atomic(Box<Atomic>),
    /// Of the runtime array at an offset of a block, with its stride.
    Length {
        to: Slot,
        block: Slot,
        offset: u64,
        stride: u64,
    },
    Image(Box<ImageStep>),
    /// The arguments' moves, the first block, and the result's moves.
    Call(Moves, usize, Moves),
    /// Who waits, if anyone, and the kinds of memory that it orders, as bits by [`Memory`].
    Barrier(Option<Scope>, u8),
    /// From the lane of the subgroup that `index` names.
    Gather {
        to: Slot,
        from: Slot,
        index: Slot,
    },
    Fold(Fold),
    /// The difference along `axis` within a quad. An input has a value even in lanes that do not run.
    Derivative {
        to: Slot,
        from: Slot,
        num: Num,
        axis: u8,
        is_coarse: bool,
        is_input: bool,
    },
    /// Stands for an unknown instruction, which is blind if it is given a pointer into a buffer.
    Guess {
        is_blind: bool,
        stores: bool,
    },
    /// Notes how two values compare, under this index of [`Program::watches`].
    Watch(usize, [Slot; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Subgroup,
    Workgroup,
}

/// The kinds of memory that barriers tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Shared,
    Buffer,
    Image,
}

pub struct Chain {
    pub to: Slot,
    pub base: Slot,
    pub terms: Box<[Term]>,
    /// Added last.
    pub offset: u64,
}

pub struct Term {
    /// Added first.
    pub offset: u64,
    pub index: Slot,
    pub num: Num,
    pub stride: u64,
    pub bound: Bound,
    /// Which operand of its instruction it is.
    pub operand: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Fixed(u64),
    /// As many as start within the view.
    View,
    /// The descriptors of the binding.
    Descriptors,
    None,
}

pub struct Access {
    pub pointer: Slot,
    /// For a device address, the alignment that the shader promises.
    pub alignment: Option<u64>,
    /// Each scalar with its offset.
    pub parts: Box<[(Slot, u64, Num)]>,
    /// The end of the last.
    pub size: u64,
}

/// An atomic's new value, from the old one and its operands.
pub type Update = fn(Num, u64, u64, u64) -> u64;

pub struct Atomic {
    /// Its one part takes the old value.
    pub access: Access,
    /// The value and the comparator.
    pub operands: [Slot; 2],
    /// A load has none.
    pub update: Option<Update>,
    /// Whether the new value depends on the old.
    pub keeps: bool,
    /// Whether the shader may act on the old value.
    pub is_heard: bool,
    /// The kinds of memory that it releases.
    pub releases: u8,
}

pub struct Fold {
    pub to: Slot,
    pub from: Slot,
    pub num: Num,
    /// Without one, the first lane's value stands.
    pub combine: Option<fn(Num, u64, u64) -> u64>,
    pub identity: u64,
    pub operation: GroupOperation,
    /// The lanes of a cluster, or of the subgroup.
    pub span: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImageKind {
    Sample,
    Gather,
    Fetch,
    Write,
    Pointer,
    Size,
    Levels,
    Samples,
    Lod,
}

pub struct ImageStep {
    pub kind: ImageKind,
    pub image: Slot,
    pub sampler: Slot,
    /// The result, or the texel to write.
    pub values: Vec<Slot>,
    pub num: Num,
    pub coordinates: Vec<(Slot, Num)>,
    pub gradients: [Vec<(Slot, Num)>; 2],
    /// One offset, or four for a gather.
    pub offsets: Vec<(Slot, Num)>,
    pub reference: Option<(Slot, Num)>,
    pub bias: Option<(Slot, Num)>,
    pub level: Option<(Slot, Num)>,
    pub least_level: Option<(Slot, Num)>,
    /// The sample, or the component to gather.
    pub choice: Option<(Slot, Num)>,
}

impl ImageStep {
    pub fn is_write(&self) -> bool {
        self.kind == ImageKind::Write
    }
}

pub struct Edge {
    pub block: usize,
    /// Into its phis.
    pub moves: Moves,
}

pub enum Exit {
    Jump(Edge),
    /// By a value: its cases in order of their literals, each with the index of its edge. The first edge is the default.
    Choose(Slot, Box<[(u64, usize)]>, Box<[Edge]>),
    Return(Moves),
    Kill,
    Unreachable,
}

/// Blocks are numbered so that all of a construct comes before its merge. Running the first block that any lane waits
/// at thus reconverges them as early as possible.
pub struct Block {
    pub steps: Box<[Step]>,
    pub exit: Exit,
    /// Its label and its terminator.
    pub sites: [Site; 2],
    /// Its instructions, and more for those that move many values.
    pub weight: u64,
    /// Whether constants alone keep it from running.
    pub is_off: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Port {
    BuiltIn(BuiltIn, u32),
    /// With the component, and the index of a blend source.
    Location(u32, u32, u32),
}

/// One scalar of an input or an output.
pub struct Wire {
    pub port: Port,
    pub slot: Slot,
    pub num: Num,
    pub is_flat: bool,
    pub is_linear: bool,
}

/// A variable outside registers, or the first of an array of descriptors.
pub struct Resource {
    pub variable: u32,
    /// Takes the pointer to it.
    pub slot: Slot,
    /// Its set and binding. Push constants have none.
    pub binding: Option<(u32, u32)>,
}

pub struct Watch {
    pub site: Site,
    pub num: Num,
    /// Which of the two is a constant, and its bits.
    pub constant: Option<(usize, u64)>,
}

#[derive(Default)]
pub struct Program {
    pub module: Arc<Module>,
    pub types: Types,
    pub blocks: Vec<Block>,
    /// What each invocation does first, and then its first block.
    pub prologue: Box<[Step]>,
    pub entry: usize,
    pub slots: u32,
    pub constants: Vec<(Slot, (u64, Mark))>,
    pub resources: Vec<Resource>,
    pub inputs: Vec<Wire>,
    pub outputs: Vec<Wire>,
    /// The variables in registers by their first slot, and those in workgroup memory by their offset.
    pub own: Vec<(u64, u32)>,
    pub shared: Vec<(u64, u32)>,
    pub shared_size: u64,
    /// The ranges of workgroup memory that start as zeros.
    pub zeroed: Vec<std::ops::Range<usize>>,
    pub workgroup: [u32; 3],
    pub subgroup_size: u16,
    /// Is 1 in helper invocations.
    pub helper: Slot,
    /// The variables that it may write through. 0 stands for any.
    pub written: FxHashSet<u32>,
    /// The bytes of the smallest access to workgroup memory and to buffers, up to 4.
    pub grains: [u64; 2],
    pub watches: Vec<Watch>,
    pub uses_subgroups: bool,
    pub tests_early: bool,
    pub runs_per_sample: bool,
    pub interlocks: bool,
    /// What it stores to outputs.
    pub stored: Vec<Slot>,
}
