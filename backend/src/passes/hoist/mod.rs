//! Moves out of a loop the invariant work that is not safe to run just anywhere: loads, samples and divisions.
//! An address that the loop both reads and writes is carried round it as a value. `gcm` moves all other arithmetic.

mod guard;

use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::{Writes, cost, pressure, trips};
use crate::grammar::{Effect, Op};
use crate::ir::{Flags, Id, Module};
use guard::{Certainty, Entry};

struct Hoister<'a, 'c> {
    m: &'a mut Module,
    cx: &'a mut Context<'c>,
    writes: &'a Writes,
    construct: Id,
    entry: Entry,
    /// Whether each instruction in the loop gives the same in every iteration, and how many it depends on there.
    invariant: FxHashMap<Id, u32>,
    /// The registers that are left for hoisted values.
    spare: Option<u32>,
}

pub fn hoist(m: &mut Module, cx: &mut Context) -> bool {
    let (writes, mut changed) = (Writes::new(m, cx.aliasing()), false);
    for construct in m.loops() {
        if m.back_edge(construct).is_some() {
            let entry = Entry::new(m, construct);
            changed |=
                Hoister { m, cx, writes: &writes, construct, entry, invariant: FxHashMap::default(), spare: None }
                    .run();
        }
    }
    changed
}

impl Hoister<'_, '_> {
    fn run(&mut self) -> bool {
        let mut changed = false;
        for inst in self.m.find_inside(self.construct, |inst| self.m.op(inst).effect() <= Effect::Reads) {
            let m = &*self.m;
            let Some(size) = self.expression_size(inst) else { continue };
            let effect = m.effect(inst);
            if effect > Effect::Reads || m.op(inst) == Op::Variable {
                continue;
            }
            let is_load = m.op(inst) == Op::Load && m.is_plain_access(inst);
            let has_value = m.can_merge(m.ty(inst));
            match effect {
                Effect::Reads if is_load && has_value => changed |= self.load(inst),
                Effect::Reads => {}
                Effect::ReadOnly | Effect::Partial if has_value && (is_load || cost(m, inst) > 0) => {
                    changed |= self.lift(inst)
                }
                Effect::ReadOnly => {}
                _ => _ = self.invariant.insert(inst, size),
            }
        }
        changed
    }

    /// How many instructions of the loop make an instruction, if all are invariant and they are few.
    fn expression_size(&self, inst: Id) -> Option<u32> {
        let body = self.m.body(self.construct);
        let size = |arg| self.invariant.get(&arg).copied().or_else(|| (!self.m.contains(body, arg)).then_some(0));
        Some(1 + self.m.args(inst).map(size).sum::<Option<u32>>()?).filter(|&size| size <= 64)
    }

    fn has_room(&mut self, inst: Id) -> bool {
        let (m, construct, limit) = (&*self.m, self.construct, self.cx.target.registers);
        let spare = self.spare.get_or_insert_with(|| match trips(m, construct, 1) {
            Some(_) => 0,
            None => limit.saturating_sub(pressure(m, construct).unwrap_or(limit)),
        });
        let left = spare.checked_sub(m.registers(m.ty(inst)));
        *spare = left.unwrap_or(*spare);
        if left.is_none() {
            self.cx.missed(
                m,
                inst,
                format!("invariant {} not hoisted: the loop has no register to spare", noun(m, inst)),
            );
        }
        left.is_some()
    }

    fn lift(&mut self, inst: Id) -> bool {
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
        self.cx.did(self.m, inst, format!("invariant {} hoisted out of its loop{check}", noun(self.m, inst)));
        let value = self.entry.run_before(self.m, inst, certainty);
        self.m.replace_uses(inst, value);
        self.m.remove(inst);
        true
    }

    fn load(&mut self, load: Id) -> bool {
        let (m, pointer) = (&*self.m, self.m.arg(load, 0));
        let Some(writes) = self.writes.inside(m, pointer, self.construct) else { return false };
        if writes.is_empty() {
            return self.lift(load);
        }
        let stores_here = |&write: &Id| {
            m.effect(write) == Effect::Writes
                && m.op(write) == Op::Store
                && m.arg(write, 0) == pointer
                && m.ty(m.arg(write, 1)) == m.ty(load)
                && !m.has(m.arg(write, 1), Flags::OTHER)
        };
        if !writes.iter().all(stores_here) {
            self.cx.missed(m, load, "invariant load not hoisted: the loop may write the same memory");
            return false;
        }
        let is_own_load = |inst| {
            m.op(inst) == Op::Load && m.arg(inst, 0) == pointer && m.is_plain_access(inst) && m.ty(inst) == m.ty(load)
        };
        let loads = m.find_inside(self.construct, is_own_load);
        // Every load must stand behind the exits that guard the first value.
        match self.entry.certainty(m, load, false).filter(|&certainty| self.entry.is_behind(m, loads[0], certainty)) {
            Some(certainty) if self.has_room(load) => self.carry(load, &loads, &writes, certainty),
            _ => return false,
        }
        true
    }

    /// Keeps the value at an address in a local, which `promote` turns into a parameter of the loop.
    fn carry(&mut self, load: Id, loads: &[Id], stores: &[Id], certainty: Certainty) {
        let (m, construct, aliasing) = (&mut *self.m, self.construct, self.writes.aliasing);
        let pointer = m.arg(load, 0);
        // The stores can wait for the loop's end if it always gets there, stores at least once, and nothing else reads.
        let needs_memory = |inst| match m.effect(inst) {
            Effect::Reads | Effect::ReadOnly if m.op(inst) == Op::Load => {
                !loads.contains(&inst) && aliasing.may_overlap(m, m.arg(inst, 0), pointer)
            }
            Effect::Reads | Effect::ReadOnly | Effect::Derivative => m.op(inst) != Op::Variable,
            _ => m.op(inst) == Op::CopyMemory,
        };
        let sure_store = stores.iter().find_map(|&store| Some((store, self.entry.certainty(m, store, false)?)));
        let waits = sure_store.filter(|&(_, certainty)| self.entry.is_behind(m, stores[0], certainty));
        let waits = waits.filter(|_| !m.may_escape(construct) && !m.any_inside(construct, &mut { needs_memory }));
        let kept = if waits.is_some() { "and stored once after it" } else { "instead of being read again" };
        self.cx.did(m, load, format!("a value in memory is carried round the loop {kept}"));

        let (first, local) = (self.entry.run_before(m, load, certainty), m.local_variable(construct, m.ty(load)));
        m.before(construct).store(local, first);
        if let Some((store, certainty)) = waits {
            self.entry.store_after(m, store, local, certainty);
        }
        for &store in stores {
            let value = m.arg(store, 1);
            m.before(store).store(local, value);
            if waits.is_some() {
                m.remove(store);
            }
        }
        for &load in loads {
            let value = m.before(load).load(local);
            m.replace_uses(load, value);
            m.remove(load);
        }
    }
}

fn noun(m: &Module, inst: Id) -> String {
    if m.op(inst) == Op::Load { "load".into() } else { format!("Op{}", m.op(inst).name()) }
}
