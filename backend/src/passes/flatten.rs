//! Runs both arms of a cheap if and selects the results, and joins tests that follow one another into one.
//!
//! ```text
//! if a { x = f() } else { x = g() }        x = select(a, f(), g())
//! break if a; t = f(); break if t    =>    break if a || f()
//! ```

use spirv::SelectionControl;

use crate::analysis::{Bounds, Uniformity, bounds, cost};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, reshape};
use crate::pass::{Context, Pass};

pub const FLATTEN: Pass = Pass::new("flatten", flatten).only_if(|m, _| m.has_constructs());

/// A Flatten hint is honoured up to this cost.
const HINTED_COST: u32 = 4096;

struct Flattener<'a, 'c> {
    m: &'a mut Module,
    cx: &'a mut Context<'c>,
    uniformity: Uniformity,
    /// How many loops the walk is in.
    loops: usize,
    changed: bool,
}

fn flatten(m: &mut Module, cx: &mut Context) -> bool {
    let mut flattener = Flattener { m, cx, uniformity: Uniformity::default(), loops: 0, changed: false };
    flattener.m.bodies().into_iter().for_each(|body| flattener.region(body));
    flattener.changed
}

impl Flattener<'_, '_> {
    fn region(&mut self, region: Id) {
        let mut inst = self.m.first(region);
        while inst.is_some() {
            let next = self.m.next(inst);
            if self.m.op(inst).is_construct() {
                let is_loop = usize::from(self.m.op(inst) == Op::Loop);
                self.loops += is_loop;
                self.m.region_list(inst).into_iter().for_each(|inner| self.region(inner));
                self.loops -= is_loop;
            }
            self.changed |= match self.m.op(inst) {
                Op::If if !self.m.is_fixed(inst) => self.branch(inst),
                Op::JumpIf | Op::JumpUnless if !self.m.is_fixed(self.m.target(inst)) => self.join_jumps(inst),
                _ => false,
            };
            inst = next;
        }
    }

    fn is_safe(&self, inst: Id) -> bool {
        let m = &*self.m;
        let is_robust = |pointer| self.cx.options.assume_robust_access && bounds(m, pointer) != Bounds::Unknown;
        match m.effect(inst) {
            Effect::NONE => true,
            Effect::TRAPS => m.op(inst).is_access_chain() && is_robust(inst),
            Effect::FIXED_READ => m.op(inst) == Op::Load && is_robust(m.arg(inst, 0)),
            _ => false,
        }
    }

    /// The cost of the instructions from `from` up to `until`, if all are safe to run and it is within `limit`.
    fn safe_cost(&self, from: Id, until: Id, limit: u32) -> Option<u32> {
        let mut insts = self.m.insts_from(from).take_while(|&inst| inst != until).enumerate();
        insts.try_fold(0, |total, (count, inst)| {
            Some(total + cost(self.m, inst))
                .filter(|&total| total <= limit && count <= 8 * (limit as usize + 1) && self.is_safe(inst))
        })
    }

    fn speculate(&mut self, mut from: Id, until: Id) {
        while from != until {
            self.m.note_move(from);
            from = self.m.next(from);
        }
    }

    fn branch(&mut self, construct: Id) -> bool {
        let (m, target) = (&*self.m, &self.cx.target);
        let (hint, arms) = (SelectionControl::from_bits_truncate(m.lits(construct)[0]), m.arms(construct));
        let limit = match hint {
            SelectionControl::FLATTEN => HINTED_COST,
            // A uniform branch skips the work of its other arm.
            _ if hint.is_empty() && self.uniformity.holds(m, m.arg(construct, 0)) => target.flatten_uniform_cost,
            _ if hint.is_empty() && self.loops > 0 => target.flatten_cost.min(target.flatten_loop_cost),
            _ if hint.is_empty() => target.flatten_cost,
            _ => return false,
        };
        let costs =
            arms.map(|arm| self.safe_cost(m.first(arm), m.terminator(arm), limit).filter(|_| m.falls_through(arm)));
        let can_select = m.can_select_params(construct);
        if !matches!(costs, [Some(yes), Some(no)] if yes + no <= limit && can_select) {
            if hint == SelectionControl::FLATTEN {
                self.cx.missed(
                    m,
                    construct,
                    "if not flattened, despite its Flatten hint: an arm is not safe to run always",
                );
            }
            return false;
        }
        arms.into_iter().for_each(|arm| self.speculate(self.m.first(arm), self.m.terminator(arm)));
        reshape::branch_to_selects(self.m, construct);
        true
    }

    /// Folds a conditional jump into the next one, if that goes to the same place.
    fn join_jumps(&mut self, first: Id) -> bool {
        let (m, limit) = (&*self.m, self.cx.target.join_cost);
        let between = m.next(first);
        let Some(second) = m.insts_from(between).take(8 * limit as usize).find(|&inst| !self.is_safe(inst)) else {
            return false;
        };
        let are_alike = m.op(second).is_conditional_jump() && m.target(second) == m.target(first);
        let can_select = || m.can_select_params(m.target(first));
        // A loop's own test stays alone, so that its counter can be found.
        let ends_loop = m.op(m.target(first)) == Op::Loop;
        if !are_alike || ends_loop || !can_select() || self.safe_cost(between, second, limit).is_none() {
            return false;
        }
        self.speculate(between, second);
        let m = &mut *self.m;
        let (condition, when, decided) =
            (m.arg(first, 0), m.op(first) == Op::JumpIf, m.boolean(m.op(second) == Op::JumpIf));
        let taken: Ids = std::iter::once(decided).chain(m.edge_args(first)).collect();
        let models: Ids = std::iter::once(Id::NONE).chain(m.param_list(m.target(first))).collect();
        for (index, (early, late)) in taken.into_iter().zip(m.arg_list(second)).enumerate() {
            let (yes, no) = if when { (early, late) } else { (late, early) };
            let chosen = m.before(second).select_for(models[index], condition, yes, no);
            m.set_arg(second, index, chosen);
        }
        m.remove(first);
        true
    }
}
