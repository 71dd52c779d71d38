//! Access chains, and loads from tables of constants.

use super::Site;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids};

/// SPIR-V's limit on the indices of one access chain.
const MAX_INDICES: usize = 255;

pub(super) fn chain(s: &mut Site) -> Option<Id> {
    let m = &*s.m;
    if s.b.is_none() {
        return (m.ty(s.a) == s.ty).then_some(s.a);
    }
    if !m.op(s.a).is_access_chain() || m.loses_non_uniform(s.a, s.inst) || m.has(s.a, !Flags::NON_UNIFORM) {
        return None;
    }
    let args: Ids = m.args(s.a).chain(m.args(s.inst).skip(1)).collect();
    (args.len() <= MAX_INDICES).then(|| s.turn_into(Op::AccessChain, &args))?
}

pub(super) fn table_entry(s: &mut Site) -> Option<Id> {
    let m = &mut *s.m;
    let (table, indices) =
        if m.op(s.a).is_access_chain() { (m.arg(s.a, 0), 1..m.args(s.a).len()) } else { (s.a, 0..0) };
    if m.op(table) != Op::Variable || !m[table].flags.contains(Flags::NON_WRITABLE) {
        return None;
    }
    let whole = m.arg(table, 0).get()?;
    indices.into_iter().try_fold(whole, |part, place| m.constant_part(part, m.int(m.arg(s.a, place))?.try_into().ok()?))
}
