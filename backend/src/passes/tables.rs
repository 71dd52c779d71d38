//! Finds locals that only ever hold one constant, and makes it their initializer.
//!
//! Front ends copy a constant array into a fresh local before each read at a computed index. As a table it is filled
//! once, and a read whose index becomes constant folds.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Locals;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module};
use crate::pass::{Context, Pass};

pub const TABLES: Pass = Pass::new("tables", tables).only_if(may_apply);

fn tables(m: &mut Module, _: &mut Context) -> bool {
    let locals = Locals::aggregates(m);
    let mut known: FxHashMap<(Id, Id, bool), Id> = FxHashMap::default();
    let mut changed = false;
    for &variable in &locals.variables {
        let Some(accesses) = locals.accesses(m, variable) else { continue };
        let stores: Ids = accesses.into_iter().filter(|&access| m.op(access) == Op::Store).collect();
        let mut values = stores.iter().map(|&store| m.arg(store, 1)).chain(m.args(variable));
        let Some(contents) = values.next().filter(|&first| m.is_constant(first) && values.all(|value| value == first))
        else {
            continue;
        };
        drop(values);
        if stores.iter().any(|&store| m.arg(store, 0) != variable) {
            continue;
        }
        let function = m.ancestors(variable).last().unwrap_or_default();
        // Every read of a relaxed variable may be cut.
        let table = *known.entry((function, contents, m.has(variable, Flags::RELAXED))).or_insert(variable);
        if table == variable
            && m[variable].flags.contains(Flags::NON_WRITABLE)
            && m.parent(variable) == m.body(function)
        {
            continue;
        }
        stores.into_iter().for_each(|store| _ = m.remove(store));
        if table == variable {
            m.set_args(variable, &[contents]);
            m[variable].flags |= Flags::NON_WRITABLE;
            m.move_to_start(m.body(function), variable);
        } else {
            m.replace(variable, table);
        }
        changed = true;
    }
    changed
}

/// Whether a local is given a constant aggregate, other than a table that has its form and its contents to itself.
fn may_apply(m: &Module, _: &Context) -> bool {
    let is_table = |value| m.is_constant(value) && m.is_aggregate(m.ty(value));
    if !m.local_variables().any(|variable| m.is_aggregate(m.pointee(variable)))
        || !m.globals.iter().any(|&id| is_table(id))
    {
        return false;
    }
    let mut contents = FxHashSet::default();
    let is_open = |variable: Id| {
        let is_done =
            m[variable].flags.contains(Flags::NON_WRITABLE) && m.op(m.parent(m.parent(variable))) == Op::Function;
        is_table(m.arg(variable, 0))
            && !(is_done && contents.insert((m.arg(variable, 0), m.has(variable, Flags::RELAXED))))
    };
    let fills_local = |store| is_table(m.arg(store, 1)) && m.op(m.arg(store, 0)) == Op::Variable;
    m.local_variables().any(is_open) || m.with_op(Op::Store).any(fills_local)
}
