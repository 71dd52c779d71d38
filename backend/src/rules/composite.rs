//! Building composites and taking them apart.

use smallvec::SmallVec;

use super::Site;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Lits, Module, Ty};

/// How many inserts a search looks through.
const MAX_CHAIN: usize = 64;

pub(super) fn apply(s: &mut Site) -> Option<Id> {
    let lane =
        |s: &Site, index| s.m.int(index).filter(|&lane| Some(lane) < s.m.length(s.m.ty(s.a))).map(|lane| lane as u32);
    match s.op {
        Op::CopyObject => (!s.m.loses_non_uniform(s.inst, s.a)).then_some(s.a),
        Op::CopyLogical => s.operands_of(s.a, Op::CopyLogical).map(|(inner, _)| inner).filter(|&x| s.m.ty(x) == s.ty),
        Op::CompositeExtract => extract(s),
        Op::CompositeInsert => insert(s),
        Op::CompositeConstruct => construct(s),
        Op::VectorShuffle => shuffle(s),
        Op::VectorExtractDynamic => s.turn_into_with(Op::CompositeExtract, &[s.a], &[lane(s, s.b)?]),
        Op::VectorInsertDynamic => s.turn_into_with(Op::CompositeInsert, &[s.b, s.a], &[lane(s, s.c)?]),
        _ => None,
    }
}

/// The operand of a vector's shuffle or construction that holds a lane, and the lane in that if it is a vector.
pub(super) fn lane_source(m: &Module, vector: Id, lane: u32) -> Option<(Id, Option<u32>)> {
    let mut lane = if m.op(vector) == Op::VectorShuffle { *m.lits(vector).get(lane as usize)? } else { lane };
    for part in m.args(vector) {
        match m.length(m.ty(part)) {
            None if lane == 0 => return Some((part, None)),
            Some(lanes) if u64::from(lane) < lanes => return Some((part, Some(lane))),
            lanes => lane -= lanes.unwrap_or(1) as u32,
        }
    }
    None
}

#[inline(never)]
fn extract(s: &mut Site) -> Option<Id> {
    // The path has its first index last.
    let (mut whole, mut path) = (s.a, Lits::new());
    s.m.lits(s.inst).iter().rev().for_each(|&index| path.push(index));
    for _ in 0..MAX_CHAIN {
        let Some(&index) = path.last() else { return Some(whole) };
        let m = &mut *s.m;
        if m.length(m.ty(whole)).is_none() || (m.has(whole, Flags::OTHER | Flags::NON_UNIFORM) && !m.is_global(whole)) {
            break;
        }
        let (inner, used, lane) = match m.op(whole) {
            Op::CompositeExtract => {
                path.extend(m.lits(whole).iter().rev().copied());
                (m.arg(whole, 0), 0, None)
            }
            Op::CompositeInsert if path.iter().rev().zip(m.lits(whole)).any(|(a, b)| a != b) => {
                (m.arg(whole, 1), 0, None)
            }
            Op::CompositeInsert if m.lits(whole).len() <= path.len() => (m.arg(whole, 0), m.lits(whole).len(), None),
            Op::CopyLogical if path.iter().rfold(m.ty(m.arg(whole, 0)), |ty, &k| m.part_type(ty, &[k])) == s.ty => {
                (m.arg(whole, 0), 0, None)
            }
            Op::CompositeConstruct | Op::VectorShuffle if m.op(m.ty(whole)) == Op::TypeVector => {
                let Some((part, lane)) = lane_source(m, whole, index) else { break };
                (part, 1, lane)
            }
            Op::CompositeConstruct => (m.arg(whole, index as usize), 1, None),
            Op::CompositeConstructReplicateEXT => (m.arg(whole, 0), 1, None),
            _ if m.is_global(whole) => {
                let Some(part) = m.constant_part(whole, index) else { break };
                (part, 1, None)
            }
            _ => break,
        };
        whole = inner;
        path.truncate(path.len() - used);
        lane.into_iter().for_each(|lane| path.push(lane));
    }
    if path.is_empty() {
        return Some(whole);
    }
    path.reverse();
    (whole != s.a).then(|| s.turn_into_with(Op::CompositeExtract, &[whole], &path))?
}

#[inline(never)]
fn insert(s: &mut Site) -> Option<Id> {
    let (m, part, whole) = (&*s.m, s.a, s.b);
    let path = Lits::from_slice(m.lits(s.inst));
    let is_own_part =
        s.operands_of(part, Op::CompositeExtract).is_some_and(|(from, _)| from == whole) && *m.lits(part) == *path;
    if is_own_part || m.op(part) == Op::Undef {
        return Some(whole);
    }
    if let Some((_, earlier)) = s.operands_of(whole, Op::CompositeInsert).filter(|_| m.lits(whole).starts_with(&path)) {
        return s.turn_into_with(Op::CompositeInsert, &[part, earlier], &path);
    }
    // Inserts that leave nothing of what they started from are one construction.
    let length = m.length(s.ty).filter(|&length| length <= 16 && !m.is_storage_only(s.ty))? as usize;
    let (mut parts, mut link) = (Ids::from_elem(Id::NONE, length), s.inst);
    for _ in 0..2 * length {
        let (Op::CompositeInsert, &[index]) = (m.op(link), m.lits(link)) else { break };
        let slot = &mut parts[index as usize];
        (*slot, link) = (slot.get().unwrap_or(m.arg(link, 0)), m.arg(link, 1));
    }
    let is_built = m.op(link) == Op::CompositeConstruct && m.uses(link) == 1;
    let is_constant = m.op(link) == Op::ConstantComposite;
    if (is_built || is_constant) && m.args(link).len() == length {
        parts.iter_mut().zip(m.args(link)).for_each(|(slot, part)| *slot = slot.get().unwrap_or(part));
    }
    parts.iter().all(|part| part.is_some()).then(|| s.turn_into(Op::CompositeConstruct, &parts))?
}

#[inline(never)]
fn construct(s: &mut Site) -> Option<Id> {
    let m = &*s.m;
    let is_vector = m.op(s.ty) == Op::TypeVector;
    if !is_vector && m.args(s.inst).all(|part| m.is_constant(part)) && m.length(s.ty).is_some() && m.can_merge(s.ty) {
        let parts = m.arg_list(s.inst);
        return Some(s.m.intern(Op::ConstantComposite, s.ty, &parts, &[]));
    }
    let source = |part| match (s.operands_of(part, Op::CompositeExtract)?, m.lits(part)) {
        ((whole, _), &[index]) => Some((whole, index)),
        _ => None,
    };
    let sources: SmallVec<[(Id, u32); 4]> = m.args(s.inst).map(source).collect::<Option<_>>()?;
    if Some(sources.len() as u64) != m.length(s.ty) {
        return None;
    }
    whole_of(m, s.ty, &sources).or_else(|| if is_vector { gather(s, &sources) } else { None })
}

/// The value that these parts are all of, in order.
fn whole_of(m: &Module, ty: Ty, sources: &[(Id, u32)]) -> Option<Id> {
    let whole = sources.first()?.0;
    (m.ty(whole) == ty && sources.iter().zip(0..).all(|(&source, index)| source == (whole, index))).then_some(whole)
}

/// Makes this a shuffle of the given lanes, if they come from at most two vectors.
fn gather(s: &mut Site, sources: &[(Id, u32)]) -> Option<Id> {
    let first = sources[0].0;
    let second = sources.iter().map(|&(vector, _)| vector).find(|&vector| vector != first).unwrap_or(first);
    let fits = |vector: Id| (vector == first || vector == second) && s.m.op(s.m.ty(vector)) == Op::TypeVector;
    let offset = s.m.length(s.m.ty(first))? as u32;
    let place =
        |&(vector, lane): &(Id, u32)| fits(vector).then_some(if vector == first { lane } else { offset + lane });
    let lanes: Lits = sources.iter().map(place).collect::<Option<_>>()?;
    let is_same = s.op == Op::VectorShuffle && (s.a, s.b) == (first, second) && *s.m.lits(s.inst) == *lanes;
    (!is_same).then(|| s.turn_into_with(Op::VectorShuffle, &[first, second], &lanes))?
}

#[inline(never)]
fn shuffle(s: &mut Site) -> Option<Id> {
    let m = &*s.m;
    let step = |vector, lane| lane_source(m, vector, lane).and_then(|(part, lane)| Some((part, lane?)));
    let sources = (0..m.lits(s.inst).len() as u32).map(|lane| step(s.inst, lane));
    let sources: SmallVec<[(Id, u32); 4]> = sources.collect::<Option<_>>()?;
    let is_made =
        |vector| s.operands_of(vector, Op::VectorShuffle).or(s.operands_of(vector, Op::CompositeConstruct)).is_some();
    let deeper =
        |&(vector, lane): &(Id, u32)| is_made(vector).then(|| step(vector, lane)).flatten().unwrap_or((vector, lane));
    let deeper: SmallVec<[(Id, u32); 4]> = sources.iter().map(deeper).collect();
    let scalar = |&(vector, lane): &(Id, u32)| match is_made(vector).then(|| lane_source(m, vector, lane))?? {
        (part, None) => Some(part),
        _ => None,
    };
    if let Some(whole) = whole_of(m, s.ty, &sources).or(whole_of(m, s.ty, &deeper)) {
        return Some(whole);
    }
    match sources.iter().map(scalar).collect::<Option<Ids>>() {
        Some(parts) => s.turn_into(Op::CompositeConstruct, &parts),
        None => gather(s, &deeper),
    }
}
