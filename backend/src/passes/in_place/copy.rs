//! Recognises a local that is filled, whole or part by part, from one place in memory.

use super::twins;
use crate::analysis::Locals;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Lits, Module, Ty};

/// How many operations may lie between a read of the source and a store to the copy.
const MAX_CHAIN: usize = 64;

pub struct LocalCopy {
    pub variable: Id,
    pub stores: Vec<Id>,
    pub loads: Vec<Id>,
    /// The loads of the source.
    pub reads: Vec<Id>,
    /// The root of the source, and the indices that lead from there to it: first values, then literals.
    pub root: Id,
    pub path: Ids,
    pub literals: Lits,
}

pub fn may_be_copied(m: &Module, value: Id) -> bool {
    origin(m, value).is_some() || is_built(m, value)
}

fn is_built(m: &Module, value: Id) -> bool {
    m.op(value) == Op::CompositeConstruct && m.is_aggregate(m.ty(value))
}

/// The load that a value is a part of, and the indices of that part.
fn origin(m: &Module, mut value: Id) -> Option<(Id, Lits)> {
    let mut path = Lits::new();
    for _ in 0..MAX_CHAIN {
        match m.op(value) {
            Op::Load => {
                return (m.is_plain_access(value) && m.rough_effect(value).only_reads()).then_some((value, path));
            }
            Op::CompositeExtract => path.insert_from_slice(0, m.lits(value)),
            Op::CopyLogical | Op::CopyObject => {}
            // How a buffer's word becomes a boolean.
            Op::INotEqual if path.is_empty() && m.splat(m.arg(value, 1)) == Some(0) => {}
            _ => return None,
        }
        value = m.arg(value, 0);
    }
    None
}

fn literal(m: &Module, index: Id) -> Option<u32> {
    m.int(index)?.try_into().ok()
}

impl LocalCopy {
    pub fn of(m: &Module, locals: &Locals, variable: Id, budget: &mut usize) -> Option<LocalCopy> {
        let accesses = locals.accesses(m, variable).filter(|_| m.arg_count(variable) == 0)?;
        let with = |op| accesses.iter().copied().filter(|&access| m.op(access) == op).collect::<Vec<_>>();
        let (stores, loads) = (with(Op::Store), with(Op::Load));
        let place = |&store: &Id| {
            let path = m.path(m.arg(store, 0)).into_iter().map(|index| literal(m, index));
            Some((path.collect::<Option<Lits>>()?, m.arg(store, 1)))
        };
        let mut work: Vec<(Lits, Id)> = stores.iter().map(place).collect::<Option<_>>()?;
        // The way to the source: a root, the indices of the access chains, and those of the extracts.
        let (mut source, mut filled, mut reads) = (None::<(Id, Ids, Lits)>, Vec::new(), Vec::new());
        while let Some((place, value)) = work.pop() {
            *budget = budget.checked_sub(1)?;
            if is_built(m, value) {
                let extended = |(index, part)| (place.iter().copied().chain([index]).collect(), part);
                work.extend((0..).zip(m.args(value)).map(extended));
                *budget = budget.checked_sub(m.arg_count(value))?;
                continue;
            }
            let (read, mut literals) = origin(m, value)?;
            let mut indices = m.path(m.arg(read, 0));
            for &index in place.iter().rev() {
                literals.pop().or_else(|| literal(m, indices.pop()?)).filter(|&own| own == index)?;
            }
            let own = (m.root(m.arg(read, 0)), indices, literals);
            if *source.get_or_insert_with(|| own.clone()) != own
                || m.mask(read) != m.mask(*reads.first().unwrap_or(&read))
            {
                return None;
            }
            filled.push(place);
            reads.push(read);
        }
        let (root, path, literals) = source.filter(|source| source.0 != variable)?;
        let step = |ty, &index: &Id| m.element(ty, m.int(index).unwrap_or(0));
        let (from, to) = (m.part_type(path.iter().fold(m.pointee(root), step), &literals), m.pointee(variable));
        filled.sort_unstable();
        let made: u64 = loads.iter().filter(|_| from != to).map(|&load| twins::parts(m, m.ty(load))).sum();
        *budget = budget.checked_sub(made.try_into().ok()?)?;
        (twins::are_twins(m, from, to) && covers(m, to, &filled, 0)).then_some(LocalCopy {
            variable,
            stores,
            loads,
            reads,
            root,
            path,
            literals,
        })
    }
}

/// Whether sorted paths, from the index at `depth` on, leave out no part of a type.
fn covers(m: &Module, ty: Ty, paths: &[Lits], depth: usize) -> bool {
    if paths.first().is_some_and(|path| path.len() == depth) {
        return true;
    }
    let mut parts = paths.chunk_by(|a, b| a[depth] == b[depth]);
    let mut has = |index| {
        let part = parts.next().filter(|part| u64::from(part[0][depth]) == index);
        part.is_some_and(|part| covers(m, m.element(ty, index), part, depth + 1))
    };
    depth < MAX_CHAIN && m.length(ty).is_some_and(|length| (0..length).all(&mut has))
}
