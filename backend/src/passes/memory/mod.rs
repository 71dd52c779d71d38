//! Reuses the value that a load or a store last saw at an address, and removes stores that change nothing or are
//! overwritten unread.

mod arms;
mod joins;

use rustc_hash::FxHashMap;

use crate::analysis::{Writes, is_ordered_like, value_left_by};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module};
use crate::pass::{Context, Pass};

pub const MEMORY: Pass = Pass::new("memory", memory);

/// How many unread stores are kept in mind.
const MAX_UNREAD: usize = 16;

struct Forwarder<'m> {
    m: &'m mut Module,
    writes: Writes,
    /// For a pointer, the latest access to it in each region around the walk, and in some that it has left.
    latest: FxHashMap<Id, Ids>,
    /// The loops around the walk, the outermost first.
    loops: Vec<Id>,
    changed: bool,
}

fn memory(m: &mut Module, cx: &mut Context) -> bool {
    let changed = arms::share(m);
    if has_repeated_access(m) {
        return forward(m, cx) | changed;
    }
    debug_assert!(!forward(m, cx), "has_repeated_access hides an access that can go");
    changed
}

fn forward(m: &mut Module, cx: &Context) -> bool {
    let writes = Writes::new(m, cx.aliasing());
    let mut forwarder = Forwarder { m, writes, latest: FxHashMap::default(), loops: Vec::new(), changed: false };
    forwarder.m.bodies().into_iter().for_each(|body| forwarder.region(body));
    forwarder.changed
}

/// Whether memory that can change is accessed through a pointer that has another use.
fn has_repeated_access(m: &Module) -> bool {
    let is_repeated = |access| m.uses(m.arg(access, 0)) > 1 && !m.rough_effect(access).is_repeatable();
    m.with_op(Op::Store).any(is_repeated) || m.with_op(Op::Load).any(is_repeated)
}

impl Forwarder<'_> {
    fn region(&mut self, region: Id) {
        let mut unread = Ids::new();
        let mut inst = self.m.first(region);
        while inst.is_some() {
            let (op, next) = (self.m.op(inst), self.m.next(inst));
            match self.m.rough_effect(inst) {
                effect if effect.is_pure() => {}
                effect if effect.is_read() && op == Op::Load => {
                    if effect.is_repeatable() || !self.m.is_plain_access(inst) || !self.load(inst) {
                        let (m, aliasing) = (&*self.m, self.writes.aliasing);
                        unread.retain(|store| !aliasing.may_overlap(m, m.arg(*store, 0), m.arg(inst, 0)));
                    }
                }
                Effect::WRITE if op == Op::Store => self.store(inst, &mut unread),
                // A derivative or a sample reads no variable, but an image may lie over a buffer.
                effect if effect.is_read() && !effect.contains(Effect::SEES_WRITES) => {
                    unread.retain(|store| !self.m.is_buffer(self.m.arg(*store, 0)))
                }
                _ => unread.clear(),
            }
            if op.is_construct() {
                self.loops.extend((op == Op::Loop).then_some(inst));
                self.m.region_list(inst).into_iter().for_each(|inner| self.region(inner));
                self.loops.pop_if(|innermost| *innermost == inst);
            }
            inst = next;
        }
    }

    /// The latest access to the same address before an access, if nothing may have written there since.
    fn earlier(&mut self, access: Id) -> Option<Id> {
        let (m, order) = (&*self.m, &self.writes.order);
        let pointer = m.arg(access, 0);
        let candidates = self.latest.get_mut(&pointer)?;
        while candidates.last().is_some_and(|&last| m.is_removed(last) || !order.contains(m.parent(last), access)) {
            candidates.pop();
        }
        let earlier = *candidates.last()?;
        // In a loop that the earlier access is not in, the writes after this access come before it too.
        let entered = self.loops.get(self.loops.partition_point(|&outer| order.start(outer) < order.start(earlier)));
        let end = entered.map_or(order.start(access) - 1, |&outermost| order.end(outermost));
        self.writes.between(m, pointer, order.start(earlier), end).filter(|writes| writes.is_empty())?;
        Some(earlier)
    }

    fn remember(&mut self, access: Id) {
        self.latest.entry(self.m.arg(access, 0)).or_default().push(access);
    }

    /// Returns whether the load went.
    fn load(&mut self, load: Id) -> bool {
        let known = self.earlier(load).and_then(|earlier| value_left_by(self.m, earlier, load));
        match known.or_else(|| joins::forward(self.m, &self.writes, load)) {
            Some(value) => {
                self.m.replace(load, value);
                self.changed = true;
                true
            }
            None => {
                self.remember(load);
                false
            }
        }
    }

    fn store(&mut self, store: Id, unread: &mut Ids) {
        let (pointer, value, earlier) = (self.m.arg(store, 0), self.m.arg(store, 1), self.earlier(store));
        let leaves_same = |earlier: Id| earlier == value || self.m.arg(earlier, 1) == value;
        if earlier.is_some_and(|earlier| leaves_same(earlier) && is_ordered_like(self.m, earlier, store)) {
            self.m.remove_with_operands(store);
            self.changed = true;
            return;
        }
        let is_overwritten = |earlier: Id| {
            self.m.arg(earlier, 0) == pointer
                && self.m.ty(self.m.arg(earlier, 1)) == self.m.ty(value)
                && is_ordered_like(self.m, store, earlier)
        };
        if let Some(index) = unread.iter().position(|&earlier| is_overwritten(earlier)) {
            self.m.forget_declared(pointer);
            self.m.remove_with_operands(unread.remove(index));
            self.changed = true;
        }
        if unread.len() == MAX_UNREAD {
            unread.remove(0);
        }
        unread.push(store);
        self.remember(store);
    }
}
