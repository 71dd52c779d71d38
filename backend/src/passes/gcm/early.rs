//! Numbers values across branches, and hoists them out of loops.

use crate::analysis::{Pressure, cost, trips};
use crate::grammar::Op;
use crate::ir::{Id, Module, Numbering, Table};
use crate::pass::Context;

/// Out of a large loop, work must save this much in each iteration for each register that it holds.
const COST_PER_REGISTER: u32 = 4;
/// An invariant expression is hoisted in pieces of at most this many instructions.
const MAX_PENDING: u8 = 64;

#[derive(Clone, Copy, Default)]
struct Place {
    /// How many loops are around the value.
    depth: u16,
    /// How many would be if it were hoisted as far as its operands allow.
    floor: u16,
    /// The cost and the number of the instructions that would be hoisted with it.
    cost: u16,
    count: u8,
    was_hoisted: bool,
}

struct Loop {
    construct: Id,
    /// Whether it is large, and how many more registers it may use. Each is worked out when first needed.
    is_large: Option<bool>,
    spare: Option<u32>,
    hoisted: u32,
}

struct Scheduler<'a, 'c> {
    m: &'a mut Module,
    cx: &'a mut Context<'c>,
    places: Table<Place>,
    open: Table<bool>,
    loops: Vec<Loop>,
    values: Numbering,
    pressure: Pressure,
    changed: bool,
}

pub fn schedule(m: &mut Module, cx: &mut Context) -> bool {
    let (places, open) = (m.table(), m.table());
    let values = Numbering::new(m);
    let mut scheduler =
        Scheduler { m, cx, places, open, loops: Vec::new(), values, pressure: Pressure::default(), changed: false };
    scheduler.m.bodies().into_iter().for_each(|body| scheduler.region(body));
    scheduler.changed
}

impl Scheduler<'_, '_> {
    fn pin(&mut self, value: Id) {
        let depth = self.loops.len() as u16;
        self.places[value] = Place { depth, floor: depth, ..Place::default() };
    }

    fn pin_params(&mut self, label: Id) {
        (0..self.m.params(label).len()).for_each(|index| self.pin(self.m.params(label)[index]));
    }

    fn region(&mut self, region: Id) {
        self.open[region] = true;
        self.pin_params(region);
        let mut inst = self.m.first(region);
        while inst.is_some() {
            let next = self.m.next(inst);
            self.pin(inst);
            if self.m.op(inst).is_construct() {
                self.construct(inst);
            } else if self.m.effect(inst).is_speculatable()
                && !self.m.is_fixed(inst)
                && !self.merge(inst)
                && !self.loops.is_empty()
            {
                self.consider(inst);
            }
            inst = next;
        }
        self.open[region] = false;
    }

    fn construct(&mut self, construct: Id) {
        if self.m.op(construct) == Op::Loop {
            self.loops.push(Loop { construct, is_large: None, spare: None, hoisted: 0 });
        }
        self.m.region_list(construct).into_iter().for_each(|region| self.region(region));
        if let Some(Loop { hoisted: count @ 1.., .. }) = self.loops.pop_if(|innermost| innermost.construct == construct)
        {
            self.cx.did(
                self.m,
                construct,
                format_args!("invariant arithmetic hoisted out of the loop ({count} in all)"),
            );
        }
        self.pin_params(construct);
    }

    /// Replaces an instruction by an equal one, which moves up to where it dominates both if that adds no work.
    fn merge(&mut self, inst: Id) -> bool {
        let m = &mut *self.m;
        m.compress_args(inst);
        let mut above = Id::NONE;
        let is_usable = |earlier: Id| {
            if self.open[m.parent(earlier)] {
                return true;
            }
            above = m.ancestors(earlier).take(8).find(|&outer| self.open[m.parent(outer)]).unwrap_or_default();
            let is_other_arm =
                m.op(above) == Op::If && [earlier, inst].iter().all(|&arm| m.parent(m.parent(arm)) == above);
            is_other_arm || (above.is_some() && self.cx.target.merge_across > 0)
        };
        let Some(earlier) = self.values.equal(m, inst, is_usable) else { return false };
        if above.is_some() {
            m.hoist_before(above, earlier);
            self.places[earlier].depth = self.places[above].depth;
        }
        m.replace_uses(inst, earlier);
        m.remove(inst);
        self.changed = true;
        true
    }

    fn consider(&mut self, inst: Id) {
        let (m, depth) = (&*self.m, self.loops.len() as u16);
        let mut place =
            Place { depth, floor: 0, cost: cost(m, inst).try_into().unwrap_or(u16::MAX), count: 1, was_hoisted: false };
        let mut freed = 0;
        for arg in m.args(inst) {
            let operand = self.places[arg];
            let is_pending = operand.floor < operand.depth && place.count + operand.count <= MAX_PENDING;
            place.floor = place.floor.max(if is_pending { operand.floor } else { operand.depth });
            if is_pending {
                (place.cost, place.count) = (place.cost.saturating_add(operand.cost), place.count + operand.count);
            }
            freed += if operand.was_hoisted && m.uses(arg) == 1 { m.registers(m.ty(arg)) } else { 0 };
        }
        self.places[inst] = place;
        if place.floor < depth && (place.cost > 0 || self.cx.target.hoist_free > 0) {
            let registers = m.registers(m.ty(inst)).saturating_sub(freed);
            if let Some(level) =
                [place.floor, depth - 1].into_iter().find(|&level| self.pays(level, place.cost.into(), registers))
            {
                self.lift(inst, level);
            }
        }
    }

    /// Whether hoisting out of the loop at this level is worth its registers, which are then spent.
    fn pays(&mut self, level: u16, cost: u32, registers: u32) -> bool {
        let (m, target) = (&*self.m, &self.cx.target);
        let Loop { construct, is_large, spare, .. } = &mut self.loops[usize::from(level)];
        if cost < COST_PER_REGISTER * registers
            && *is_large.get_or_insert_with(|| m.size_within(*construct, target.large_loop as usize).is_none())
        {
            return false;
        }
        let spare = spare.get_or_insert_with(|| {
            let runs_once = m.back_edge(*construct).is_none() || trips(m, *construct, 1).is_some();
            let used = if runs_once { None } else { self.pressure.of(m, *construct) };
            used.map_or(0, |used| 1 + target.registers.saturating_sub(used))
        });
        // One register is held back, so that none to spare differs from no hoisting at all.
        let pays = registers < *spare;
        *spare -= if pays { registers } else { 0 };
        pays
    }

    fn lift(&mut self, inst: Id, level: u16) {
        for arg in self.m.arg_list(inst) {
            if self.places[arg].depth > level {
                self.lift(arg, level);
            }
        }
        let around = &mut self.loops[usize::from(level)];
        around.hoisted += u32::from(cost(self.m, inst) > 0);
        self.m.hoist_before(around.construct, inst);
        let place = &mut self.places[inst];
        (place.depth, place.was_hoisted, self.changed) = (level, true, true);
    }
}
