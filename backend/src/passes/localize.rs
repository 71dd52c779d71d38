//! Turns a Private variable into a local of each entry point that uses it, so that it can become values.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use crate::grammar::Op;
use crate::ir::{Edit, Id, Module};
use crate::pass::{Context, Pass};

pub const LOCALIZE: Pass = Pass::new("localize", localize);

fn localize(m: &mut Module, _: &mut Context) -> bool {
    let is_private = |m: &Module, pointer| m.class_of(pointer) == Some(StorageClass::Private);
    let mut chosen: FxHashSet<Id> = m
        .globals
        .iter()
        .copied()
        .filter(|&id| m.op(id) == Op::Variable && is_private(m, id) && !m.is_linked(id))
        .collect();
    if chosen.is_empty() {
        return false;
    }
    let entries: FxHashSet<Id> = m.entry_points().filter(|&entry| m.uses(entry) == 0 && !m.is_linked(entry)).collect();
    let mut users = Vec::new();
    for &function in &m.functions {
        for inst in m.find_inside(function, |inst| m.args(inst).any(|arg| is_private(m, arg))) {
            let op = m.op(inst);
            for (index, arg) in m.args(inst).enumerate().filter(|&(_, arg)| is_private(m, arg)) {
                let is_address = op == Op::CopyMemory
                    || (index == 0 && (matches!(op, Op::Load | Op::Store) || op.is_access_chain()));
                if !is_address || !entries.contains(&function) {
                    chosen.remove(&m.root(arg));
                }
            }
            users.push((function, inst));
        }
    }
    for &global in m.globals.iter().filter(|&&global| m.debug_op(global).is_none()) {
        m.args(global).for_each(|arg| _ = chosen.remove(&arg));
    }
    let mut locals = FxHashMap::default();
    for (function, inst) in users {
        for (index, arg) in m.arg_list(inst).into_iter().enumerate().filter(|(_, arg)| chosen.contains(arg)) {
            let local = *locals.entry((function, arg)).or_insert_with(|| local_copy(m, function, arg));
            m.set_arg(inst, index, local);
        }
        if m.op(inst).is_access_chain() && !is_private(m, m.arg(inst, 0)) {
            m[inst].ty = m.pointer_type(StorageClass::Function, m.pointee(inst));
        }
    }
    m.remove_variables(&chosen);
    !chosen.is_empty()
}

fn local_copy(m: &mut Module, function: Id, variable: Id) -> Id {
    let local = m.local_variable(m.first(m.body(function)), m.pointee(variable));
    m.set_args(local, &m.arg_list(variable));
    m.inherit(local, variable, Edit::Replace);
    (m[local].name, m[local].flags) = (m[variable].name, m[variable].flags);
    local
}
