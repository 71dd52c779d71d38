//! Removes what no effect depends on: instructions, parameters, whole constructs, functions, and stores that
//! nothing reads. A loop goes only if it is proven to end.

use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::is_finite;
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, Table};

struct Marker<'m> {
    m: &'m Module,
    live: Table<bool>,
    work: Vec<Id>,
    /// How many instructions and parameters are live.
    count: usize,
    /// The stores to each variable that only this invocation sees. They are live if anything else uses it.
    stores: FxHashMap<Id, Ids>,
}

pub fn dce(m: &mut Module, _: &mut Context) -> bool {
    let work = Vec::with_capacity(m.node_count() / 4);
    let mut marker = Marker { m, live: m.table(), work, count: 0, stores: FxHashMap::default() };
    let (mut loops, mut total) = (Vec::new(), 0);
    for &function in &m.functions {
        marker.live[function] = true;
        m.params(m.body(function)).iter().for_each(|&param| marker.live[param] = true);
        m.for_each_inside(function, |inst| {
            total += 1;
            if m.op(inst).is_construct() {
                total += m.regions(inst).iter().chain([&inst]).map(|&label| m.params(label).len()).sum::<usize>();
                loops.extend((m.op(inst) == Op::Loop).then_some(inst));
            } else {
                marker.seed(inst);
            }
        });
    }
    marker.spread();
    for construct in loops.into_iter().rev() {
        if !marker.live[construct] && !is_finite(m, construct) {
            marker.mark(construct);
            marker.spread();
        }
    }
    let (live, changed) = (marker.live, marker.count < total);
    if changed {
        m.bodies().into_iter().for_each(|body| sweep(m, body, &live));
    }
    changed | m.remove_uncalled()
}

impl Marker<'_> {
    fn seed(&mut self, inst: Id) {
        let m = self.m;
        if m.op(inst).effect() <= Effect::Partial {
            return;
        }
        let is_own = |root| m.op(root) == Op::Variable && m.is_own(root);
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
        let (m, mut last_parent) = (self.m, Id::NONE);
        while let Some(id) = self.work.pop() {
            let op = m.op(id);
            if op == Op::Variable && !self.stores.is_empty() {
                self.stores.remove(&id).into_iter().flatten().for_each(|store| self.mark(store));
            }
            if m.is_global(id) {
                continue;
            }
            self.count += 1;
            let parent = m.parent(id);
            if parent != last_parent {
                last_parent = parent;
                self.mark(if m.op(parent) == Op::Region { m.parent(parent) } else { parent });
            }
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

fn sweep(m: &mut Module, region: Id, live: &Table<bool>) {
    let mut inst = m.first(region);
    while inst.is_some() {
        if !live[inst] {
            inst = m.remove(inst);
            continue;
        }
        if m.op(inst).is_construct() {
            m.retain_params(inst, |_, result| live[result]);
            for index in 0..m.regions(inst).len() {
                let inner = m.regions(inst)[index];
                m.retain_params(inner, |_, param| live[param]);
                sweep(m, inner, live);
            }
        }
        inst = m.next(inst);
    }
}
