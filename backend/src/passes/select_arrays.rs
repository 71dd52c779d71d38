//! Reaches every element of a small local array by a constant index, and chooses among them with selects, so that
//! the array can become values.
//!
//! ```text
//! x = a[i]    =>    x = i == 1 ? a[1] : a[0]
//! a[i] = x    =>    a[0] = i == 0 ? x : a[0]; a[1] = i == 1 ? x : a[1]
//! ```

use crate::analysis::{Locals, Ranges};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};
use crate::pass::{Context, Pass};

pub const SELECT_ARRAYS: Pass = Pass::new("select-arrays", select_arrays).only_if(|_, cx| cx.target.select_array > 0);

fn select_arrays(m: &mut Module, cx: &mut Context) -> bool {
    let (locals, ranges, mut changed) = (Locals::aggregates(m), Ranges::default(), false);
    for &variable in &locals.variables {
        let (ty, element) = (m.pointee(variable), m.element(m.pointee(variable), 0));
        let is_small = |&length: &u64| {
            length > 0 && length.saturating_mul(m.registers(element).into()) <= cx.target.select_array.into()
        };
        let is_array = matches!(m.op(ty), Op::TypeArray | Op::TypeMatrix) && m.can_select(element);
        let Some((length, accesses)) =
            m.length(ty).filter(is_small).zip(locals.accesses(m, variable).filter(|_| is_array))
        else {
            continue;
        };
        let is_computed = |&access: &Id| {
            !m.op(access).is_access_chain()
                && m.path(m.arg(access, 0)).first().is_some_and(|&index| m.int(index).is_none())
        };
        let computed: Ids = accesses.into_iter().filter(is_computed).collect();
        for &access in &computed {
            let range = ranges.of(m, m.path(m.arg(access, 0))[0]);
            expand(m, access, variable, range.low.min(length - 1)..=range.high.min(length - 1));
            changed = true;
        }
    }
    changed
}

fn expand(m: &mut Module, access: Id, variable: Id, candidates: std::ops::RangeInclusive<u64>) {
    let (pointer, stored) = (m.arg(access, 0), m.arg(access, 1));
    let (ty, mut args) = (m.ty(pointer), m.path(pointer));
    let index = args[0];
    args.insert(0, variable);
    let mut chosen = Id::NONE;
    for candidate in candidates {
        args[1] = m.constant(m.ty(index), candidate);
        let mut build = m.before(access);
        let (element, is_it) = (build.op(Op::AccessChain, ty, &args), build.compare(Op::IEqual, index, args[1]));
        let old = build.load(element);
        if stored.is_some() {
            let new = build.select_for(variable, is_it, stored, old);
            build.store(element, new);
        } else {
            chosen = if chosen.is_some() { build.select_for(access, is_it, old, chosen) } else { old };
        }
    }
    if stored.is_some() {
        m.remove_with_operands(access)
    } else {
        m.replace(access, chosen)
    };
}
