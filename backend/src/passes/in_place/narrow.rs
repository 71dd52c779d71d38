//! Loads only the parts that are used of what has an array in it.

use std::collections::BTreeMap;

use super::{read_part, twins};
use crate::grammar::Op;
use crate::ir::{Edit, Holds, Id, Ids, Lits, Module};

pub fn narrow_loads(m: &mut Module) -> bool {
    let is_wide = |load| m.holds(m.ty(load)).contains(Holds::ARRAY) && m.op(load) == Op::Load;
    if !m.with_op(Op::Load).any(is_wide) {
        return false;
    }
    let mut extracts = BTreeMap::<Id, Vec<Id>>::new();
    for extract in m.with_op(Op::CompositeExtract).filter(|&extract| is_wide(m.arg(extract, 0))) {
        extracts.entry(m.arg(extract, 0)).or_default().push(extract);
    }
    let mut changed = false;
    for (load, extracts) in extracts {
        let used: u64 = extracts.iter().map(|&extract| twins::scalars(m, m.ty(extract))).sum();
        let pays = 2 * used <= twins::scalars(m, m.ty(load)) || m.is_resource_type(m.ty(load));
        let is_plain = m.is_plain_access(load) && m.rough_effect(load).only_reads();
        let (pointer, root) = (m.arg(load, 0), m.root(m.arg(load, 0)));
        if !pays || !is_plain || m.pointee(pointer).is_none() || extracts.len() != m.uses(load) as usize {
            continue;
        }
        for extract in extracts {
            let mut path: Ids = m.path(pointer);
            path.extend(Lits::from_slice(m.lits(extract)).into_iter().map(|index| m.uint(index)));
            let part = read_part(m, load, load, root, &path);
            m.inherit(part, extract, Edit::Copy);
            m.replace(extract, part);
        }
        changed = true;
    }
    changed
}
