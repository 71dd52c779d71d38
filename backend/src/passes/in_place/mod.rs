//! Reads an array where it lies, and not from a copy of it. Front ends copy whatever is passed by value.
//!
//! ```text
//! local = rig.joints; x = local[i]    =>    x = rig.joints[i]
//! all = rig; n = all.count            =>    n = rig.count
//! ```

mod copy;
mod narrow;
mod twins;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use spirv::{Capability, MemoryAccess, StorageClass};

use crate::analysis::{Locals, Uniformity, Writes};
use crate::grammar::{Effect, Op};
use crate::ir::{Edit, Flags, Holds, Id, Ids, Lits, Module, Ty};
use crate::pass::{Context, Pass};
use copy::LocalCopy;

pub const READ_IN_PLACE: Pass = Pass::new("read-in-place", read_in_place);

/// A smaller copy of memory that is slow to read may be meant as a cache in registers, and stays.
const SMALL_SCALARS: u64 = 64;
/// How many parts of copies may be looked at or made for each instruction that the module has.
const GROWTH: usize = 8;

fn read_in_place(m: &mut Module, cx: &mut Context) -> bool {
    let may_copy = |store| m.is_own(m.arg(store, 0)) && copy::may_be_copied(m, m.arg(store, 1));
    let has_aggregate = m.local_variables().any(|variable| m.is_aggregate(m.pointee(variable)));
    (has_aggregate && m.with_op(Op::Store).any(may_copy) && remove_copies(m, cx)) | narrow::narrow_loads(m)
}

fn remove_copies(m: &mut Module, cx: &mut Context) -> bool {
    let (locals, mut budget) = (Locals::aggregates(m), GROWTH * m.size() + (1 << 14));
    let mut copies: Vec<LocalCopy> =
        locals.variables.iter().filter_map(|&variable| LocalCopy::of(m, &locals, variable, &mut budget)).collect();
    copies.retain(|copy| pays(m, copy));
    if copies.is_empty() {
        return false;
    }
    let (mut writes, mut sources) = (Writes::new(m, cx.aliasing()), FxHashSet::default());
    let (writes_buffers, mut changed) = (OnceCell::new(), false);
    // A copy of a copy is then read where the first was.
    copies.sort_by_key(|copy| writes.order.start(copy.stores[0]));
    for variable in copies.into_iter().map(|copy| copy.variable).collect::<Vec<_>>() {
        // What now reads it is not among the accesses that were found.
        if sources.contains(&variable) {
            continue;
        }
        let Some(copy) = LocalCopy::of(m, &locals, variable, &mut budget).filter(|copy| pays(m, copy)) else {
            continue;
        };
        let Some((from, to)) = span(m, &writes, &copy) else { continue };
        let is_unchanged = match m.rough_effect(copy.reads[0]) {
            Effect::TRAPS => true,
            Effect::FIXED_READ if !*writes_buffers.get_or_init(|| may_write_buffers(m)) => true,
            _ => writes.between(m, copy.root, from, to).is_some_and(|writes| writes.is_empty()),
        };
        if !is_unchanged {
            cx.missed(m, copy.stores[0], "copy kept: the memory that it is made from may be written before it is read");
            continue;
        }
        cx.did(m, copy.stores[0], "copy removed: it is read in place");
        let start: Ids = copy.path.iter().copied().chain(copy.literals.iter().map(|&index| m.uint(index))).collect();
        for &load in &copy.loads {
            let path: Ids = start.iter().copied().chain(m.path(m.arg(load, 0))).collect();
            let read = read_part(m, load, copy.reads[0], copy.root, &path);
            writes.order.place_like(read, load);
            let (pointer, ty) = (m.arg(read, 0), m.ty(load));
            if pointer != copy.root {
                m.inherit(pointer, m.arg(load, 0), Edit::Copy);
            }
            m.inherit(read, load, Edit::Copy);
            let value = twins::convert(m, load, read, ty);
            m.replace(load, value);
        }
        copy.stores.iter().for_each(|&store| _ = m.remove_with_operands(store));
        sources.insert(copy.root);
        changed = true;
    }
    changed
}

/// Whether the source may be indexed as the copy is, and is about as quick to read.
fn pays(m: &Module, copy: &LocalCopy) -> bool {
    use StorageClass::{Function, Input, PhysicalStorageBuffer, Private, PushConstant, StorageBuffer, Uniform};
    let is_large = || twins::scalars(m, m.pointee(copy.variable)) > SMALL_SCALARS;
    match m.class_of(copy.root) {
        _ if m.is_buffer(copy.root)
            && m.is_descriptor_array(copy.root)
            && copy.path.len() + copy.literals.len() == 0 =>
        {
            false
        }
        Some(Uniform) if m.is_storage_buffer(copy.root) => is_large(),
        Some(Function | Private | Input | Uniform | StorageClass::UniformConstant) => true,
        Some(StorageBuffer | PhysicalStorageBuffer | StorageClass::Workgroup) => is_large(),
        // Vulkan allows only uniform indices into its arrays, and a copy is the way round that.
        Some(PushConstant) => {
            let mut uniformity = Uniformity::default();
            copy.loads.iter().flat_map(|&load| m.path(m.arg(load, 0))).all(|index| uniformity.holds(m, index))
        }
        _ => false,
    }
}

/// The places between which the source must not change. `None` unless the copy is whole before each load of it.
fn span(m: &Module, writes: &Writes, copy: &LocalCopy) -> Option<(u32, u32)> {
    let order = &writes.order;
    let region = m.parent(copy.stores[0]);
    let filled = copy.stores.iter().map(|&store| order.start(store)).max()?;
    let from = copy.reads.iter().map(|&read| order.start(read)).min()?;
    let mut to = filled;
    for &load in &copy.loads {
        if order.start(load) < filled || !order.contains(region, load) {
            return None;
        }
        // In a loop that the source was read before, the writes after this load come before it too.
        let entered = m.ancestors(load).filter(|&outer| m.op(outer) == Op::Loop && order.start(outer) > from);
        to = to.max(order.end(entered.last().unwrap_or(load)));
    }
    copy.stores.iter().all(|&store| m.parent(store) == region).then_some((from, to))
}

fn may_write_buffers(m: &Module) -> bool {
    let is_writable = |&global: &Id| match m.op(global) {
        Op::Variable => m.is_buffer(global) && !m[global].flags.contains(Flags::NON_WRITABLE),
        Op::TypeImage => m.lits(global)[4] != 1,
        op => op == Op::UntypedVariableKHR || m.holds(Ty::from_node(global)).contains(Holds::ADDRESS),
    };
    // The shaders that it calls or is linked with have bindings of their own.
    let calls_others = [Capability::Linkage, Capability::RayTracingKHR, Capability::RayTracingNV];
    calls_others.into_iter().any(|capability| m.has_capability(capability)) || m.globals.iter().any(is_writable)
}

/// Loads, before `at`, a part of the memory that `like` reads, in the same way.
fn read_part(m: &mut Module, at: Id, like: Id, root: Id, path: &[Id]) -> Id {
    let pointer = m.before(at).chain(root, path);
    let mut link = m.arg(like, 0);
    while link != root && pointer != root {
        m.inherit(pointer, link, Edit::Copy);
        link = m.arg(link, 0);
    }
    let (ty, mut lits) = (m.pointee(pointer), Lits::from_slice(m.lits(like)));
    if m.mask(like) & MemoryAccess::ALIGNED.bits() != 0 {
        // Whatever the layout, a part lies at a multiple of its widest scalar.
        lits[1] = lits[1].min(twins::widest_scalar(m, ty));
    }
    m.before(at).with_lits(Op::Load, ty, &[pointer], &lits)
}
