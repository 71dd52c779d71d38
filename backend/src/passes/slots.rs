//! Keeps an invocation's own slots of workgroup memory in locals too, if no invocation stores to another's.
//!
//! ```text
//! tile[id] = x; barrier; tile[id] += tile[id + 1]    =>    own = x; tile[id] = own; barrier; own += tile[id + 1]; tile[id] = own
//! ```
//!
//! If nothing reads another's slot either, the stores go.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::BuiltIn;

use crate::analysis::{built_in_read, is_bare_access, is_lone_compute, tiles, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};

pub const OWN_SLOTS: Pass = Pass::new("own-slots", own_slots).only_if(|m, _| m.workgroup_variables().next().is_some());

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Constant(u64),
    /// The invocation's place on one axis, or with 3 on all.
    Own(usize),
}

type Path = SmallVec<[Index; 3]>;

fn own_slots(m: &mut Module, cx: &mut Context) -> bool {
    let (Some(size), true) = (workgroup_size(m), cx.target.own_slots > 0 && is_lone_compute(m)) else { return false };
    tiles(m).into_iter().fold(false, |changed, (_, accesses)| changed | keep(m, cx, &accesses, size))
}

/// The path of a pointer that no other invocation has with the same constants.
fn own_path(m: &Module, pointer: Id, size: [u64; 3]) -> Option<Path> {
    let index = |id| match built_in_read(m, if m.op(id) == Op::Bitcast { m.arg(id, 0) } else { id }) {
        Some((BuiltIn::LocalInvocationId, Some(axis @ 0..3))) => Some(Index::Own(axis)),
        Some((BuiltIn::LocalInvocationIndex, None)) => Some(Index::Own(3)),
        _ => m.int(id).map(Index::Constant),
    };
    let path: Path = m.path(pointer).into_iter().map(index).collect::<Option<_>>()?;
    let has = |axis| path.contains(&Index::Own(axis));
    (has(3) || (0..3).all(|axis| size[axis] == 1 || has(axis))).then_some(path)
}

fn keep(m: &mut Module, cx: &mut Context, accesses: &[Id], size: [u64; 3]) -> bool {
    let is_store = |&access: &Id| m.op(access) == Op::Store;
    if !accesses.iter().all(|&access| is_bare_access(m, access)) {
        return false;
    }
    let (stores, loads): (Vec<Id>, Vec<Id>) = accesses.iter().partition(|access| is_store(access));
    let path = |access| own_path(m, m.arg(access, 0), size).filter(|_| m.can_select(m.pointee(m.arg(access, 0))));
    let Some(stores) = stores.into_iter().map(|store| Some((store, path(store)?))).collect::<Option<Vec<_>>>() else {
        return false;
    };
    // Paths of one form reach the same slot exactly if they are equal.
    let form = |path: &Path| {
        path.iter()
            .map(|&index| if let Index::Own(axis) = index { Some(axis) } else { None })
            .collect::<SmallVec<[_; 3]>>()
    };
    let mut locals: FxHashMap<_, _> = stores.iter().map(|(_, path)| (path.clone(), Id::NONE)).collect();
    let own: Vec<_> =
        loads.iter().filter_map(|&load| Some((load, path(load).filter(|path| locals.contains_key(path))?))).collect();
    if own.is_empty() || !stores.windows(2).all(|pair| form(&pair[0].1) == form(&pair[1].1)) {
        return false;
    }
    for (load, path) in &own {
        let (first, ty) = (m.first(m.body(m.functions[0])), m.ty(*load));
        let local = locals.entry(path.clone()).or_default();
        *local = local.get().unwrap_or_else(|| m.local_variable(first, ty));
        m.set_arg(*load, 0, *local);
        cx.did(m, *load, "an invocation's own slot of workgroup memory is kept as a value");
    }
    for (store, path) in stores {
        let value = m.arg(store, 1);
        locals[&path].get().into_iter().for_each(|local| _ = m.before(store).store(local, value));
        if own.len() == loads.len() {
            m.remove(store);
        }
    }
    true
}
