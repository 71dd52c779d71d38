//! Moves out of a loop the invariant work that is not safe to run just anywhere: loads, samples and divisions.
//! An address that the loop both reads and writes is carried round it as a value. `gcm` moves all other arithmetic.

mod guard;

use std::cell::OnceCell;

use crate::analysis::{Pressure, Writes, cost, free_loops, is_ordered_like, trips, value_left_by};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, Table};
use crate::pass::{Context, Pass};
use guard::{Certainty, Entry};

pub const HOIST: Pass = Pass::new("hoist", hoist).only_if(|m, _| m.has_loops());

/// How many instructions of a loop may go into one that is hoisted.
const MAX_EXPRESSION: usize = 64;

struct Hoister<'a, 'c> {
    m: &'a mut Module,
    cx: &'a mut Context<'c>,
    writes: &'a OnceCell<Writes>,
    pressure: &'a mut Pressure,
    construct: Id,
    entry: Entry,
    /// The registers that are left for hoisted values.
    spare: Option<u32>,
    samples: OnceCell<bool>,
}

fn hoist(m: &mut Module, cx: &mut Context) -> bool {
    let (writes, pressure, mut changed) = (&OnceCell::new(), &mut Pressure::default(), false);
    let mut is_idle = Table::new();
    for construct in free_loops(m) {
        let mut candidates = Vec::new();
        find_candidates(m, construct, &is_idle, &mut candidates);
        let first = candidates.iter().position(|&inst| has_invariant_operands(m, construct, inst));
        is_idle[construct] = first.is_none();
        if let Some(first) = first.filter(|_| m.back_edge(construct).is_some()) {
            let entry = Entry::new(m, construct);
            changed |= Hoister { m, cx, writes, pressure, construct, entry, spare: None, samples: OnceCell::new() }
                .run(&candidates[first..]);
        }
    }
    changed
}

/// Passes over the loops in which nothing is invariant: nothing in them is for a loop around them either.
fn find_candidates(m: &Module, construct: Id, is_idle: &Table<bool>, found: &mut Vec<Id>) {
    for &region in m.regions(construct) {
        for inst in m.insts(region) {
            if is_candidate(m, inst) {
                found.push(inst);
            } else if m.op(inst).is_construct() && !is_idle[inst] {
                find_candidates(m, inst, is_idle, found);
            }
        }
    }
}

/// Whether an instruction is worth hoisting, and is not for `gcm` to move.
#[inline(always)]
fn is_candidate(m: &Module, inst: Id) -> bool {
    let effect = m.op(inst).effect();
    effect.only_reads() && !effect.is_speculatable() && !m.op(inst).is_access_chain() && is_costly(m, inst)
}

fn is_costly(m: &Module, inst: Id) -> bool {
    let is_load = m.op(inst) == Op::Load && m.is_plain_access(inst);
    let is_worth = match m.effect(inst) {
        effect if effect.is_speculatable() || !effect.only_reads() => false,
        effect => is_load || (effect.is_repeatable() && cost(m, inst) > 0),
    };
    is_worth && m.can_merge(m.ty(inst))
}

/// Whether the operands are from outside the loop, or are made from such by a few instructions that can go along.
fn has_invariant_operands(m: &Module, construct: Id, inst: Id) -> bool {
    let (body, mut work, mut size): (_, Ids, _) = (m.body(construct), m.arg_list(inst), 1);
    while let Some(value) = work.pop() {
        if m.contains(body, value) {
            size += 1;
            if size > MAX_EXPRESSION || !m.rough_effect(value).is_pure() || is_candidate(m, value) {
                return false;
            }
            m.args(value).for_each(|arg| work.push(arg));
        }
    }
    true
}

impl Hoister<'_, '_> {
    fn run(&mut self, candidates: &[Id]) -> bool {
        let mut changed = false;
        for &inst in candidates {
            if !self.m.is_removed(inst) && has_invariant_operands(self.m, self.construct, inst) {
                changed |= if self.m.effect(inst).is_repeatable() { self.lift(inst) } else { self.load(inst) };
            }
        }
        changed
    }

    fn has_room(&mut self, inst: Id) -> bool {
        let (m, construct, limit) = (&*self.m, self.construct, self.cx.target.registers);
        let spare = self.spare.get_or_insert_with(|| match trips(m, construct, 1) {
            Some(_) => 0,
            None => limit.saturating_sub(self.pressure.of(m, construct).unwrap_or(limit)),
        });
        let left = spare.checked_sub(m.registers(m.ty(inst)));
        *spare = left.unwrap_or(*spare);
        if left.is_none() {
            self.cx.missed(
                m,
                inst,
                format_args!("invariant {} not hoisted: the loop has no register to spare", noun(m, inst)),
            );
        }
        left.is_some()
    }

    fn lift(&mut self, inst: Id) -> bool {
        let m = &*self.m;
        let is_sample = |inst| m.args(inst).next().is_some_and(|image| m.op(m.ty(image)) == Op::TypeSampledImage);
        let is_large = m.op(inst) == Op::Load && m.registers(m.ty(inst)) > self.cx.target.hoist_past_samples;
        if is_large && *self.samples.get_or_init(|| m.any_inside(self.construct, &mut { is_sample })) {
            self.cx.missed(m, inst, "invariant load not hoisted: it would be spilled round each sample");
            return false;
        }
        let Some(certainty) = self.entry.certainty(self.m, inst, self.cx.options.assume_robust_access) else {
            let message = format!(
                "invariant {} not hoisted: it might not run, and is not safe to run always",
                noun(self.m, inst)
            );
            self.cx.missed(self.m, inst, message);
            return false;
        };
        if !self.has_room(inst) {
            return false;
        }
        let check = if let Certainty::InBounds(_) = certainty { ", behind a check of the buffer's length" } else { "" };
        self.cx.did(self.m, inst, format_args!("invariant {} hoisted out of its loop{check}", noun(self.m, inst)));
        let value = self.entry.run_before(self.m, inst, certainty);
        self.m.replace_alone(inst, value);
        true
    }

    fn load(&mut self, load: Id) -> bool {
        let (m, pointer) = (&*self.m, self.m.arg(load, 0));
        let writes = self.writes.get_or_init(|| Writes::new(m, self.cx.aliasing()));
        let Some(writes) = writes.inside(m, pointer, self.construct) else { return false };
        if writes.is_empty() {
            return self.lift(load);
        }
        let stores_here = |&write: &Id| {
            m.effect(write) == Effect::WRITE
                && m.op(write) == Op::Store
                && m.arg(write, 0) == pointer
                && value_left_by(m, write, load).is_some()
                && is_ordered_like(m, load, write)
        };
        if !writes.iter().all(stores_here) {
            self.cx.missed(m, load, "invariant load not hoisted: the loop may write the same memory");
            return false;
        }
        let is_own_load = |inst| {
            m.op(inst) == Op::Load && m.arg(inst, 0) == pointer && m.is_plain_access(inst) && m.ty(inst) == m.ty(load)
        };
        let loads = m.find_inside(self.construct, is_own_load);
        if !loads.iter().all(|&other| value_left_by(m, load, other).is_some()) {
            return false;
        }
        // Every load must stand behind the exits that guard the first value.
        match self.entry.certainty(m, load, false).filter(|&certainty| self.entry.is_behind(m, loads[0], certainty)) {
            Some(certainty) if self.has_room(load) => self.carry(load, &loads, &writes, certainty),
            _ => return false,
        }
        true
    }

    /// Keeps the value at an address in a local, which `promote` turns into a parameter of the loop.
    fn carry(&mut self, load: Id, loads: &[Id], stores: &[Id], certainty: Certainty) {
        let (m, construct, aliasing) = (&mut *self.m, self.construct, self.cx.aliasing());
        let pointer = m.arg(load, 0);
        // The stores can wait for the loop's end if it always gets there, stores at least once, and nothing else reads.
        let needs_memory = |inst| match m.effect(inst) {
            effect if effect.is_read() && m.op(inst) == Op::Load => {
                !loads.contains(&inst) && aliasing.may_overlap(m, m.arg(inst, 0), pointer)
            }
            effect if effect.is_read() => m.op(inst) != Op::Variable,
            _ => m.op(inst) == Op::CopyMemory,
        };
        let sure_store = stores.iter().find_map(|&store| Some((store, self.entry.certainty(m, store, false)?)));
        let waits = sure_store.filter(|&(_, certainty)| self.entry.is_behind(m, stores[0], certainty));
        let waits = waits.filter(|_| !m.may_escape(construct) && !m.any_inside(construct, &mut { needs_memory }));
        let kept = if waits.is_some() { "and stored once after it" } else { "instead of being read again" };
        self.cx.did(m, load, format_args!("a value in memory is carried round the loop {kept}"));

        let (first, local) = (self.entry.run_before(m, load, certainty), m.local_variable(construct, m.ty(load)));
        m.before(construct).store(local, first);
        if let Some((store, certainty)) = waits {
            self.entry.store_after(m, store, local, certainty);
        }
        for &store in stores {
            let value = m.arg(store, 1);
            m.before(store).store(local, value);
            if waits.is_some() {
                m.forget_declared(m.arg(store, 0));
                m.remove(store);
            }
        }
        for &load in loads {
            let value = m.before(load).load(local);
            m.replace_alone(load, value);
        }
    }
}

fn noun(m: &Module, inst: Id) -> String {
    if m.op(inst) == Op::Load { "load".into() } else { format!("Op{}", m.op(inst).name()) }
}
