//! Which instructions may change what a pointer reaches, between two places in program order.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::StorageClass;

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
                Effect::Writes => add(space(m, m.arg(inst, 0))),
                Effect::Synchronizes | Effect::Unknown => {
                    let is_owned =
                        effect == Effect::Unknown || m.class_of(m.arg(inst, 0)) == Some(StorageClass::Private);
                    SHARED.into_iter().chain(is_owned.then_some(Space::Owned)).chain(locals()).for_each(add);
                }
                _ if op == Op::Load || op.is_access_chain() || op == Op::CopyObject => {}
                _ if effect == Effect::Control || m.is_pointer_type(m.ty(inst)) => leaked.extend(locals()),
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
            m.rough_effect(write) != Effect::Writes || self.aliasing.may_overlap(m, m.arg(write, 0), pointer)
        };
        Some(list[start..end].iter().map(|&(_, write)| write).filter(overlaps).collect())
    }

    /// The same for the instructions inside a construct.
    pub fn inside(&self, m: &Module, pointer: Id, construct: Id) -> Option<SmallVec<[Id; 4]>> {
        self.between(m, pointer, self.order.start(construct), self.order.end(construct))
    }
}
