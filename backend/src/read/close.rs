//! Makes every operand visible: a value that is used outside its region leaves it as a result.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use super::{Result, invalid};
use crate::grammar::Op;
use crate::ir::{Cloner, Edit, Id, Ids, Module, Table};

struct Closer<'m> {
    m: &'m mut Module,
    open: Table<bool>,
    /// The result that carries a value out of a construct.
    results: FxHashMap<(Id, Id), Id>,
    max_depth: usize,
}

pub fn close_regions(m: &mut Module, max_depth: usize) -> Result<()> {
    let mut closer = Closer { open: m.table(), results: FxHashMap::default(), m, max_depth };
    closer.m.bodies().into_iter().try_for_each(|body| closer.region(body))
}

impl Closer<'_> {
    fn region(&mut self, region: Id) -> Result<()> {
        self.open[region] = true;
        let mut inst = self.m.first(region);
        while inst.is_some() {
            for index in 0..self.m.arg_count(inst) {
                let arg = self.m.arg(inst, index);
                if !self.m.is_global(arg) && !self.open[self.m.region_of(arg)] {
                    let visible = self.bring(arg, inst, 0)?;
                    self.m.set_arg(inst, index, visible);
                }
            }
            for index in 0..self.m.regions(inst).len() {
                self.region(self.m.regions(inst)[index])?;
            }
            inst = self.m.next(inst);
        }
        self.open[region] = false;
        Ok(())
    }

    /// A value that equals `value` and is visible at `at`.
    fn bring(&mut self, value: Id, at: Id, depth: usize) -> Result<Id> {
        let m = &mut *self.m;
        if m.is_global(value) || m.contains(m.region_of(value), at) {
            return Ok(value);
        }
        let not_dominated = || invalid("a value is used where its definition does not dominate");
        if depth > self.max_depth || m.ty(value).is_none() {
            return not_dominated();
        }
        // A pointer or a handle may not pass through a phi, so it is made again where it is needed.
        let loads_handle =
            m.op(value) == Op::Load && m.class_of(m.arg(value, 0)) == Some(StorageClass::UniformConstant);
        if (loads_handle || m.op(value).effect().is_pure()) && !m.can_merge(m.ty(value)) {
            let mut cloner = Cloner::default();
            for arg in m.arg_list(value) {
                cloner.map(arg, self.bring(arg, at, depth + 1)?);
            }
            return Ok(cloner.copy_before(self.m, at, value));
        }
        let around: FxHashSet<Id> = std::iter::once(at).chain(m.ancestors(at)).map(|inst| m.parent(inst)).collect();
        let inner = m.first(m.region_of(value));
        let construct = m.ancestors(inner).find(|&outer| around.contains(&m.parent(outer)));
        let Some(construct) = construct.filter(|&outer| m.parent(outer).is_some() && !m.contains(outer, at)) else {
            return not_dominated();
        };
        if let Some(&result) = self.results.get(&(construct, value)) {
            return Ok(result);
        }
        let edges: Ids = m.edge_list(construct);
        let result = m.add_param(construct, m.ty(value));
        m.inherit(result, value, Edit::Copy);
        self.results.insert((construct, value), result);
        for edge in edges {
            let passed = self.bring(value, edge, depth + 1)?;
            self.m.push_arg(edge, passed);
        }
        Ok(result)
    }
}
