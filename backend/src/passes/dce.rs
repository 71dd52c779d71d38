//! Removes what no effect depends on: instructions, parameters, whole constructs, functions, and stores that
//! nothing reads. A loop goes only if it is proven to end.

use rustc_hash::FxHashMap;

use crate::analysis::is_finite;
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, Table};
use crate::pass::{Context, Litter, Pass};

pub const DCE: Pass = Pass::new("dce", dce).cleans(Litter::DEAD).leaves(Litter::FOLDABLE).only_if(may_apply);

/// The state of a node is this alone, or any of the other two.
const LIVE: u8 = 1;
/// The walk will not come to it again: if it turns out live, it joins the work list.
const PASSED: u8 = 2;
/// A variable on which stores wait.
const WATCHED: u8 = 4;

/// Walks backwards, so that most instructions are known to be live or dead when it comes to them.
struct Marker<'m> {
    m: &'m Module,
    states: Table<u8>,
    /// What turned out live once it had been passed.
    work: Vec<Id>,
    /// How many of the instructions and parameters that were passed are not live.
    dead: usize,
    /// The stores to each variable that only this invocation sees. They are live if anything else uses it.
    stores: FxHashMap<Id, Ids>,
    /// The loops, the last first, and each after those in it.
    loops: Vec<Id>,
}

/// In one run of instructions without own memory, `simplify` leaves nothing dead.
fn may_apply(m: &Module, cx: &Context) -> bool {
    cx.litter.contains(Litter::FOLDABLE)
        || m.functions.len() != 1
        || m.has_constructs()
        || m.with_op(Op::Variable).any(|variable| m.is_own(variable))
}

fn dce(m: &mut Module, _: &mut Context) -> bool {
    let mut marker =
        Marker { m, states: m.table(), work: Vec::new(), dead: 0, stores: FxHashMap::default(), loops: Vec::new() };
    for &function in m.functions.iter().rev() {
        m.params(m.body(function)).iter().for_each(|&param| marker.states[param] = LIVE);
        marker.region(m.body(function));
    }
    marker.spread();
    for construct in std::mem::take(&mut marker.loops) {
        if marker.states[construct] != LIVE && !is_finite(m, construct) {
            marker.mark(construct);
            marker.spread();
        }
    }
    let (states, changed) = (marker.states, marker.dead > 0);
    if changed {
        m.bodies().into_iter().for_each(|body| sweep(m, body, &|id| states[id] == LIVE));
    }
    changed | m.remove_uncalled()
}

impl Marker<'_> {
    fn region(&mut self, region: Id) {
        let (m, mut has_live) = (self.m, false);
        let mut inst = m.terminator(region);
        while inst.is_some() {
            let effect = m.op(inst).effect();
            if effect.is_control() {
                self.control(inst);
            } else if self.states[inst] == LIVE || (!effect.is_pure() && self.is_needed(inst)) {
                self.states[inst] = LIVE;
                m.args(inst).for_each(|arg| self.mark(arg));
                has_live = true;
            } else {
                self.pass(inst);
            }
            inst = m.prev(inst);
        }
        if has_live {
            self.mark(m.parent(region));
        }
    }

    #[inline(never)]
    fn control(&mut self, inst: Id) {
        let (m, op) = (self.m, self.m.op(inst));
        if op.is_leave() {
            self.mark(inst);
        }
        self.pass(inst);
        if op.is_construct() {
            m.regions(inst).iter().chain([&inst]).flat_map(|&label| m.params(label)).for_each(|&id| self.pass(id));
            self.spread();
            m.regions(inst).iter().rev().for_each(|&inner| self.region(inner));
            self.loops.extend((op == Op::Loop).then_some(inst));
        }
        self.spread();
    }

    /// Whether an instruction has an effect, as far as is known.
    #[inline(never)]
    fn is_needed(&mut self, inst: Id) -> bool {
        let (m, effect) = (self.m, self.m.rough_effect(inst));
        if effect == Effect::WRITE {
            let root = m.root(m.arg(inst, 0));
            if m.op(root) == Op::Variable && m.is_own(root) && self.states[root] != LIVE && !m.is_linked(root) {
                self.stores.entry(root).or_default().push(inst);
                self.states[root] |= WATCHED;
                return false;
            }
        }
        !effect.is_removable()
    }

    fn pass(&mut self, id: Id) {
        self.dead += 1;
        if self.states[id] == LIVE {
            self.work.push(id);
        } else {
            self.states[id] |= PASSED;
        }
    }

    #[inline(always)]
    fn mark(&mut self, id: Id) {
        let state = std::mem::replace(&mut self.states[id], LIVE);
        if state > LIVE {
            self.revive(id, state);
        }
    }

    #[inline(never)]
    fn revive(&mut self, id: Id, state: u8) {
        if state & PASSED != 0 {
            self.work.push(id);
        }
        if state & WATCHED != 0 {
            self.stores.remove(&id).into_iter().flatten().for_each(|store| self.mark(store));
        }
    }

    fn spread(&mut self) {
        let m = self.m;
        while let Some(id) = self.work.pop() {
            let (op, parent) = (m.op(id), m.parent(id));
            self.dead -= 1;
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

fn sweep(m: &mut Module, region: Id, is_live: &impl Fn(Id) -> bool) {
    let mut inst = m.first(region);
    while inst.is_some() {
        if !is_live(inst) {
            inst = m.remove(inst);
            continue;
        }
        if m.op(inst).is_construct() {
            m.retain_params(inst, |_, result| is_live(result));
            for index in 0..m.regions(inst).len() {
                let inner = m.regions(inst)[index];
                m.retain_params(inner, |_, param| is_live(param));
                sweep(m, inner, is_live);
            }
        }
        inst = m.next(inst);
    }
}
