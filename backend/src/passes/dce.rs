//! Removes what no effect depends on: instructions, parameters, whole constructs, functions, and stores that
//! nothing reads. A loop goes only if it is proven to end.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::Context;
use crate::analysis::is_finite;
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, Table};

struct Marker<'m> {
    m: &'m Module,
    live: Table<bool>,
    work: Vec<Id>,
    /// The stores to each variable that only this invocation sees. They are live if anything else uses it.
    stores: FxHashMap<Id, Ids>,
}

pub fn dce(m: &mut Module, _: &mut Context) -> bool {
    let mut marker =
        Marker { m, live: m.table(), work: Vec::with_capacity(m.node_count() / 4), stores: FxHashMap::default() };
    let mut loops = Vec::new();
    for &function in &m.functions {
        marker.live[function] = true;
        m.for_each_inside(function, |inst| match m.op(inst) {
            Op::Loop => loops.push(inst),
            _ => marker.seed(inst),
        });
    }
    marker.spread();
    for construct in loops.into_iter().rev() {
        if !marker.live[construct] && !is_finite(m, construct) {
            marker.mark(construct);
            marker.spread();
        }
    }
    let live = marker.live;
    let changed =
        m.functions.clone().into_iter().fold(false, |changed, function| changed | sweep(m, m.body(function), &live));
    changed | m.remove_uncalled()
}

impl Marker<'_> {
    fn seed(&mut self, inst: Id) {
        let m = self.m;
        if m.op(inst).effect() <= Effect::Partial {
            return;
        }
        let is_own = |root| {
            m.op(root) == Op::Variable
                && matches!(m.class_of(root), Some(StorageClass::Function | StorageClass::Private))
        };
        match m.rough_effect(inst) {
            Effect::Writes if is_own(m.root(m.arg(inst, 0))) => {
                self.stores.entry(m.root(m.arg(inst, 0))).or_default().push(inst)
            }
            Effect::Control if !m.op(inst).is_leave() => {}
            effect if effect.is_removable() => {}
            _ => self.mark(inst),
        }
    }

    fn mark(&mut self, id: Id) {
        if !std::mem::replace(&mut self.live[id], true) {
            self.work.push(id);
        }
    }

    fn spread(&mut self) {
        let m = self.m;
        while let Some(id) = self.work.pop() {
            let op = m.op(id);
            if op == Op::Variable {
                self.stores.remove(&id).into_iter().flatten().for_each(|store| self.mark(store));
            }
            if m.is_global(id) {
                continue;
            }
            let parent = m.parent(id);
            self.mark(if m.op(parent) == Op::Region { m.parent(parent) } else { parent });
            match op {
                Op::Param => m.sources(id).for_each(|source| self.mark(source)),
                Op::If | Op::Switch | Op::JumpIf | Op::JumpUnless => self.mark(m.arg(id, 0)),
                Op::Loop | Op::Block | Op::Jump | Op::Case => {}
                _ => m.args(id).for_each(|arg| self.mark(arg)),
            }
            if op.is_construct() {
                m.regions(id).iter().chain([&id]).flat_map(|&label| m.edges(label)).for_each(|edge| self.mark(edge));
            }
        }
    }
}

fn sweep(m: &mut Module, region: Id, live: &Table<bool>) -> bool {
    let (mut inst, mut changed) = (m.first(region), false);
    while inst.is_some() {
        if !live[inst] {
            inst = m.remove(inst);
            changed = true;
            continue;
        }
        if m.op(inst).is_construct() {
            changed |= m.retain_params(inst, |_, result| live[result]);
            for index in 0..m.regions(inst).len() {
                let inner = m.regions(inst)[index];
                changed |= m.retain_params(inner, |_, param| live[param]) | sweep(m, inner, live);
            }
        }
        inst = m.next(inst);
    }
    changed
}
