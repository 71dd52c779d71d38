//! Which instructions may change what a pointer reaches, between two places in program order.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{MemorySemantics, StorageClass};

use super::{Aliasing, Order};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module};

/// With more candidates than this between two places, the memory is taken to change.
const MAX_CANDIDATES: usize = 64;

/// Memory of different spaces never overlaps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Local(Id),
    /// Private variables, and locals of the callers.
    Owned,
    Workgroup,
    Buffers,
    Other,
}

const SHARED: [Space; 3] = [Space::Workgroup, Space::Buffers, Space::Other];

fn space(m: &Module, pointer: Id) -> Space {
    match m.class_of(pointer) {
        Some(StorageClass::Function) if m.op(m.root(pointer)) == Op::Variable => Space::Local(m.root(pointer)),
        Some(StorageClass::Function | StorageClass::Private) => Space::Owned,
        Some(StorageClass::Workgroup) => Space::Workgroup,
        _ if m.is_buffer(pointer) => Space::Buffers,
        _ => Space::Other,
    }
}

/// The memory that a barrier, an atomic, an image write or a volatile or coherent access may be seen to change: what it
/// points to, and what its semantics name.
fn ordered_by(m: &Module, inst: Id) -> SmallVec<[Space; 4]> {
    let semantics = match m.op(inst) {
        // Shaders rely on it to order buffers too, which it does on every device, and older front ends name no memory.
        Op::ControlBarrier => return SmallVec::from_slice(&SHARED),
        Op::ImageWrite | Op::ImageRead | Op::ImageSparseRead | Op::ImageFetch | Op::ImageSparseFetch => {
            return SmallVec::from_slice(&[Space::Buffers]);
        }
        Op::Load | Op::Store | Op::CopyMemory => 0..0,
        Op::MemoryBarrier => 1..2,
        Op::AtomicCompareExchange => 2..4,
        _ => 2..3,
    };
    let named = semantics.fold(0, |all, place| all | m.int(m.arg(inst, place)).map_or(u32::MAX, |bits| bits as u32));
    let names = |classes: MemorySemantics| named & classes.bits() != 0;
    let buffers = MemorySemantics::UNIFORM_MEMORY
        | MemorySemantics::IMAGE_MEMORY
        | MemorySemantics::CROSS_WORKGROUP_MEMORY
        | MemorySemantics::ATOMIC_COUNTER_MEMORY;
    let workgroup = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::SUBGROUP_MEMORY;
    let pointers = m.args(inst).filter(|&arg| m.class_of(arg).is_some()).map(|pointer| space(m, pointer));
    let mut spaces: SmallVec<[Space; 4]> = pointers.collect();
    spaces.extend(names(buffers).then_some(Space::Buffers));
    spaces.extend(names(workgroup).then_some(Space::Workgroup));
    spaces.extend(names(buffers | workgroup | MemorySemantics::OUTPUT_MEMORY).then_some(Space::Other));
    spaces
}

pub struct Writes {
    pub order: Order,
    pub aliasing: Aliasing,
    /// For each space, the places and instructions that may write it.
    lists: FxHashMap<Space, Vec<(u32, Id)>>,
    /// Locals with pointers into them that do not show their root.
    leaked: FxHashSet<Space>,
}

impl Writes {
    pub fn new(m: &Module, aliasing: Aliasing) -> Writes {
        let (mut lists, mut leaked) = (FxHashMap::<Space, Vec<_>>::default(), FxHashSet::default());
        let order = Order::new(m, |inst, place| {
            let mut add = |space| lists.entry(space).or_default().push((place, inst));
            let (op, effect) = (m.op(inst), m.rough_effect(inst));
            let locals =
                || m.args(inst).filter(|&arg| m.class_of(arg) == Some(StorageClass::Function)).map(|arg| space(m, arg));
            match effect {
                Effect::WRITE => add(space(m, m.arg(inst, 0))),
                _ if effect.is_unknown() => SHARED.into_iter().chain([Space::Owned]).chain(locals()).for_each(add),
                _ if effect.contains(Effect::ORDERED) => ordered_by(m, inst).into_iter().for_each(add),
                _ if op == Op::Load || op.is_access_chain() || op == Op::CopyObject => {}
                _ if effect.is_control() || m.is_pointer_type(m.ty(inst)) => leaked.extend(locals()),
                _ => {}
            }
        });
        leaked.remove(&Space::Owned);
        Writes { order, aliasing, lists, leaked }
    }

    /// The instructions after place `from` and up to place `to` that may write what `pointer` reaches.
    /// `None` if they are too many to list.
    pub fn between(&self, m: &Module, pointer: Id, from: u32, to: u32) -> Option<SmallVec<[Id; 4]>> {
        let space = space(m, pointer);
        let list = self.lists.get(&space).map_or(&[][..], Vec::as_slice);
        let [start, end] = [from, to].map(|place| list.partition_point(|&(at, _)| at <= place));
        if end - start > MAX_CANDIDATES || self.leaked.contains(&space) {
            return None;
        }
        let overlaps = |&write: &Id| {
            m.rough_effect(write) != Effect::WRITE || self.aliasing.may_overlap(m, m.arg(write, 0), pointer)
        };
        Some(list[start..end].iter().map(|&(_, write)| write).filter(overlaps).collect())
    }

    /// The same for the instructions inside a construct.
    pub fn inside(&self, m: &Module, pointer: Id, construct: Id) -> Option<SmallVec<[Id; 4]>> {
        self.between(m, pointer, self.order.start(construct), self.order.end(construct))
    }
}
