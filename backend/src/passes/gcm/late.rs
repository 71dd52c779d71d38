//! Sinks each pure instruction into the only branch that uses it, and drops those with no use.

use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module, Table};

struct Scheduler<'m> {
    m: &'m mut Module,
    /// For a region, how many the walk had entered when it entered this one, and when it left it.
    spans: Table<(u32, u32)>,
    entered: u32,
    /// The innermost region that holds all the uses of a value that the walk has seen.
    users: Table<Id>,
    /// The innermost loop around a region.
    loops: Table<Id>,
    /// Values that a derivative or a subgroup operation reads from its neighbours, which need not take the branch.
    shared: Table<bool>,
    changed: bool,
}

pub fn schedule(m: &mut Module) -> bool {
    let (spans, users, loops, shared) = (m.table(), m.table(), m.table(), m.table());
    let mut scheduler = Scheduler { m, spans, entered: 0, users, loops, shared, changed: false };
    scheduler.m.bodies().into_iter().for_each(|body| scheduler.region(body, Id::NONE));
    scheduler.changed
}

impl Scheduler<'_> {
    /// Walks backwards, so that the users of an instruction are placed before it is.
    fn region(&mut self, region: Id, innermost: Id) {
        self.entered += 1;
        (self.loops[region], self.spans[region]) = (innermost, (self.entered, u32::MAX));
        let mut inst = self.m.terminator(region);
        while inst.is_some() {
            let (earlier, effect) = (self.m.prev(inst), self.m.rough_effect(inst));
            if self.m.op(inst).is_construct() {
                self.share_sources(inst);
                let innermost = if self.m.op(inst) == Op::Loop { inst } else { innermost };
                (0..self.m.regions(inst).len())
                    .rev()
                    .for_each(|index| self.region(self.m.regions(inst)[index], innermost));
            }
            if effect.is_removable() && self.m.uses(inst) == 0 {
                self.m.remove(inst);
                self.changed = true;
            } else {
                if effect.is_pure() && self.m.op(inst) != Op::Load && !self.shared[inst] && !self.m.is_fixed(inst) {
                    self.sink(inst);
                }
                self.note_uses(inst, effect);
            }
            inst = earlier;
        }
        self.spans[region].1 = self.entered;
    }

    fn share_sources(&mut self, construct: Id) {
        for &result in self.m.params(construct) {
            if self.shared[result] {
                self.m.sources(result).for_each(|source| self.shared[source] = true);
            }
        }
    }

    fn sink(&mut self, inst: Id) {
        let m = &mut *self.m;
        let (home, mut best) = (m.parent(inst), self.users[inst]);
        while best != home {
            let construct = m.parent(best);
            let is_branch = m.op(construct) == Op::If || (m.op(construct) == Op::Switch && best != m.body(construct));
            match self.loops[best] {
                entered if entered != self.loops[home] => best = m.parent(entered),
                _ if !is_branch => best = m.parent(construct),
                _ => {
                    m.move_to_start(best, inst);
                    self.changed = true;
                    return;
                }
            }
        }
    }

    fn note_uses(&mut self, inst: Id, effect: Effect) {
        let m = &*self.m;
        let (here, shares) = (m.parent(inst), self.shared[inst] || effect.is_convergent());
        for arg in m.args(inst).filter(|&arg| !m.is_global(arg)) {
            let mut common = self.users[arg].get().unwrap_or(here);
            while !(self.spans[common].0..=self.spans[common].1).contains(&self.spans[here].0) {
                common = m.parent(m.parent(common));
            }
            self.users[arg] = common;
            self.shared[arg] |= shares;
        }
    }
}
