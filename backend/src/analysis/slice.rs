//! All that some values are computed from: instructions, the stores that they may read, and the branches that choose.

use rustc_hash::FxHashMap;
use spirv::{Decoration, StorageClass};

use crate::grammar::Op;
use crate::ir::{Id, Module, Table};

/// Marks the seeds and what they depend on. A construct is marked if a value or a store that is marked depends on the
/// way taken through it. Calls are not followed.
pub fn slice(m: &Module, mut work: Vec<Id>) -> Table<bool> {
    let mut writers = FxHashMap::<Id, Vec<Id>>::default();
    for writer in m.find(|inst| writes(m, inst)) {
        let pointers = m.args(writer).filter(|&arg| m.class_of(arg).is_some());
        pointers.for_each(|pointer| writers.entry(m.root(pointer)).or_default().push(writer));
    }
    let mut marked: Table<bool> = m.table();
    while let Some(id) = work.pop() {
        if id.is_none() || std::mem::replace(&mut marked[id], true) {
            continue;
        }
        let (op, parent) = (m.op(id), m.parent(id));
        let owner = if m.op(parent) == Op::Region { m.parent(parent) } else { parent };
        work.extend(writers.remove(&id).into_iter().flatten());
        match op {
            _ if m.is_global(id) => {}
            Op::Param => work.extend(m.sources(id).chain([owner])),
            Op::If | Op::Switch | Op::Loop | Op::Block => {
                work.extend(matches!(op, Op::If | Op::Switch).then(|| m.arg(id, 0)));
                for edge in m.edges(id) {
                    work.extend(m.op(edge).is_conditional_jump().then(|| m.arg(edge, 0)));
                    work.extend(m.ancestors(edge).take_while(|&outer| outer != id));
                }
            }
            _ if writes(m, id) => work.extend(m.args(id).chain(m.ancestors(id))),
            _ => work.extend(m.args(id)),
        }
    }
    marked
}

fn writes(m: &Module, inst: Id) -> bool {
    !m.rough_effect(inst).is_removable() && m.args(inst).any(|arg| m.class_of(arg).is_some())
}

/// What the outputs that are decorated Invariant are computed from.
pub fn feeding_invariant_outputs(m: &Module) -> Table<bool> {
    if m.has_calls() {
        let mut all = m.table();
        all.values_mut().for_each(|marked| *marked = true);
        return all;
    }
    slice(m, m.find(|inst| writes(m, inst) && m.args(inst).any(|arg| is_invariant_output(m, arg))))
}

fn is_invariant_output(m: &Module, pointer: Id) -> bool {
    let has_mark = |id: Id, member: Option<u64>| {
        let mut marks = m.decorations(id).iter().filter(|found| found.kind() == Some(Decoration::Invariant));
        marks.any(|found| member.is_none() || found.member.map(u64::from) == member)
    };
    if m.class_of(pointer) != Some(StorageClass::Output) {
        return false;
    }
    let root = m.root(pointer);
    let (mut ty, mut is_marked) = (m.pointee(root), has_mark(root, None));
    for index in m.path(pointer) {
        is_marked |= has_mark(ty.node(), m.int(index));
        ty = m.element(ty, m.int(index).unwrap_or(0));
    }
    is_marked || m.type_has(ty, |part| has_mark(part.node(), None))
}
