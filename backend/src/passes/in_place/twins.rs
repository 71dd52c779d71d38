//! Types that differ only in their layout, or in having words for booleans, as a buffer's and a local's do.

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Scalar, Ty};

/// A type with more types in it is taken to be huge, and to have no twin.
const MAX_TYPES: u32 = 1024;

/// Sums a figure over the types in a type, each as often as it occurs. `None` if they are too many.
fn sum(m: &Module, ty: Ty, own: &impl Fn(Ty) -> u64, fuel: &mut u32) -> Option<u64> {
    *fuel = fuel.checked_sub(1)?;
    let inner = match m.op(ty) {
        Op::TypeStruct => m.members(ty).try_fold(0u64, |total, part| total.checked_add(sum(m, part, own, fuel)?))?,
        Op::TypeArray | Op::TypeMatrix => sum(m, m.inner(ty), own, fuel)?.checked_mul(m.length(ty)?)?,
        _ => 0,
    };
    inner.checked_add(own(ty))
}

fn capped(sum: Option<u64>) -> u64 {
    sum.unwrap_or(u64::MAX).min(u32::MAX.into())
}

pub fn scalars(m: &Module, ty: Ty) -> u64 {
    capped(sum(m, ty, &|ty| m.shape(ty).map_or(!m.is_aggregate(ty) as u64, |shape| shape.lanes as u64), &mut {
        MAX_TYPES
    }))
}

/// How many values a conversion of this type may take apart.
pub fn parts(m: &Module, ty: Ty) -> u64 {
    capped(sum(m, ty, &|_| 1, &mut { MAX_TYPES }))
}

/// In bytes.
pub fn widest_scalar(m: &Module, ty: Ty) -> u32 {
    let bytes = |ty| if m.is_pointer_type(ty) { 8 } else { m.scalar(ty).map_or(0, |scalar| scalar.width() / 8) };
    [8, 4, 2].into_iter().find(|&size| m.type_has(ty, |part| bytes(part) == size)).unwrap_or(1)
}

pub fn are_twins(m: &Module, from: Ty, to: Ty) -> bool {
    let mut work = vec![(from, to)];
    if parts(m, to) == u32::MAX.into() {
        return false;
    }
    for _ in 0..MAX_TYPES {
        let Some((from, to)) = work.pop() else { return true };
        let is_alike = m.op(from) == m.op(to) && m.length(to).is_some() && m.length(from) == m.length(to);
        match (m.op(to), m.shape(from).zip(m.shape(to))) {
            _ if from == to => {}
            (Op::TypeStruct, _) if is_alike => work.extend(m.members(from).zip(m.members(to))),
            (Op::TypeArray, _) if is_alike => work.push((m.inner(from), m.inner(to))),
            (_, Some((a, b))) if a.scalar == Scalar::Int(32) && b.scalar == Scalar::Bool && a.lanes == b.lanes => {}
            _ => return false,
        }
    }
    false
}

/// A value as its type's twin, made before `at`.
pub fn convert(m: &mut Module, at: Id, value: Id, ty: Ty) -> Id {
    if m.ty(value) == ty {
        return value;
    }
    if m.shape(ty).is_some() {
        let zero = m.constant(m.ty(value), 0);
        return m.before(at).op(Op::INotEqual, ty, &[value, zero]);
    }
    if m.version >= 0x1_0400 && !m.type_has(ty, |part| m.op(part) == Op::TypeBool) {
        return m.before(at).op(Op::CopyLogical, ty, &[value]);
    }
    let mut parts = Ids::new();
    for index in 0..m.length(ty).unwrap_or_default() {
        let part = m.before(at).extract(value, index as u32);
        parts.push(convert(m, at, part, m.element(ty, index)));
    }
    m.before(at).op(Op::CompositeConstruct, ty, &parts)
}
