//! One walk that folds constants, applies the algebraic rules, reuses equal values and removes dead branches.

mod flow;
mod results;

use crate::grammar::{Effect, Op};
use crate::ir::{Id, Ids, Module, Numbering, Scalar, Table};
use crate::pass::{Context, Litter, Pass};
use crate::rules;

pub const SIMPLIFY: Pass = Pass::new("simplify", simplify).cleans(Litter::FOLDABLE).leaves(Litter::empty());

/// How many rules may follow one another on one instruction and on those that they make.
const FUEL: u32 = 8;

struct Simplifier<'m> {
    m: &'m mut Module,
    fast_math: bool,
    /// The regions that the walk is in. What it has passed in them dominates where it is.
    open: Table<bool>,
    depth: usize,
    values: Numbering,
    /// For a condition, the region in the rest of which its value is known, and that value.
    facts: Table<(Id, bool)>,
    has_facts: bool,
    changed: bool,
    /// Whether what the walk has passed can be simplified further.
    is_unsettled: bool,
}

fn simplify(m: &mut Module, cx: &mut Context) -> bool {
    let (had_constructs, (changed, is_unsettled)) = (m.has_constructs(), walk(m, cx.options.fast_math));
    let changed = (is_unsettled && walk(m, cx.options.fast_math).0) | changed;
    // What only the removed code used is still there, and `dce` does not look at code without constructs.
    if had_constructs && !m.has_constructs() {
        walk(m, cx.options.fast_math);
    }
    changed
}

/// Returns whether anything changed, and whether that has made more to do in what the walk had passed.
fn walk(m: &mut Module, fast_math: bool) -> (bool, bool) {
    let (open, facts) = (m.table(), if m.has_constructs() { m.table() } else { Table::new() });
    let values = Numbering::new(m);
    let mut simplifier = Simplifier {
        m,
        fast_math,
        open,
        depth: 0,
        values,
        facts,
        has_facts: false,
        changed: false,
        is_unsettled: false,
    };
    // Those that nothing calls come first, so that a function whose calls they lose is not looked at.
    let (roots, others): (Ids, Ids) =
        simplifier.m.functions.iter().copied().partition(|function| simplifier.m.uses(*function) == 0);
    for (index, &function) in roots.iter().chain(&others).enumerate() {
        if index < roots.len() || simplifier.m.uses(function) > 0 {
            simplifier.region(simplifier.m.body(function));
        }
    }
    (simplifier.changed, simplifier.is_unsettled)
}

impl Simplifier<'_> {
    fn region(&mut self, region: Id) {
        self.open[region] = true;
        self.depth += 1;
        let mut inst = self.m.first(region);
        while inst.is_some() {
            self.m.compress_args(inst);
            if self.has_facts && !self.m.op(inst).takes_no_condition() {
                self.use_facts(inst);
            }
            debug_assert!(
                !self.m.op(inst).takes_no_condition()
                    || self.m.args(inst).all(|arg| self.m.scalar(self.m.ty(arg)) != Some(Scalar::Bool)),
                "takes_no_condition hides a condition of Op{:?}",
                self.m.op(inst)
            );
            inst = match self.m.op(inst).effect() {
                effect if effect.is_control() => self.control(inst),
                effect if !effect.is_removable() => self.m.next(inst),
                _ => {
                    let next = self.m.next(inst);
                    self.value(inst, FUEL);
                    next
                }
            };
        }
        self.depth -= 1;
        self.open[region] = false;
    }

    fn is_visible(&self, value: Id) -> bool {
        self.m.is_global(value) || self.open[self.m.region_of(value)]
    }

    fn use_facts(&mut self, inst: Id) {
        for index in 0..self.m.arg_count(inst) {
            let arg = self.m.arg(inst, index);
            let is_negated = self.m.op(arg) == Op::LogicalNot;
            let (region, holds) = self.facts[if is_negated { self.m.arg(arg, 0) } else { arg }];
            if self.open[region] {
                let constant = self.m.boolean(holds != is_negated);
                self.m.set_arg(inst, index, constant);
                self.changed = true;
            }
        }
    }

    /// Notes that a condition has this value in what the walk has yet to see of a region.
    fn assume(&mut self, condition: Id, holds: bool, region: Id) {
        let mut work = smallvec::SmallVec::<[(Id, bool); 4]>::from_slice(&[(condition, holds)]);
        for _ in 0..16 {
            let Some((condition, holds)) = work.pop() else { return };
            if self.m.is_constant(condition) || self.m.op(condition) == Op::Undef || self.open[self.facts[condition].0]
            {
                continue;
            }
            self.facts[condition] = (region, holds);
            self.has_facts = true;
            work.extend(crate::analysis::implied(self.m, condition, holds));
        }
    }

    fn value(&mut self, inst: Id, mut fuel: u32) {
        if self.m.uses(inst) == 0 && self.m.rough_effect(inst).is_removable() {
            self.m.remove_with_operands(inst);
            self.changed = true;
            return;
        }
        while fuel > 0 {
            fuel -= 1;
            let made = self.m.node_count();
            let Some(value) = rules::apply(self.m, inst, self.fast_math) else { break };
            self.changed = true;
            if value != inst {
                self.m.replace(inst, value);
            }
            self.values_since(made, fuel);
            if value != inst {
                return;
            }
            self.m.compress_args(inst);
        }
        self.number(inst);
    }

    /// Simplifies the instructions that were made since the module had this many nodes.
    #[inline(never)]
    fn values_since(&mut self, count: usize, fuel: u32) {
        for made in self.m.nodes_since(count) {
            if !self.m.is_global(made) && self.m.op(made).effect().is_pure() {
                self.m.compress_args(made);
                self.value(made, fuel);
            }
        }
    }

    /// Replaces an instruction by an equal one that dominates it.
    fn number(&mut self, inst: Id) {
        let m = &mut *self.m;
        let effect = m.rough_effect(inst);
        // The earlier derivative ran with at least the neighbours that this one has.
        if !(effect - Effect::DERIVATIVE).is_repeatable() {
            return;
        }
        if let Some(known) = self.values.equal(m, inst, |known| self.open[m.parent(known)]) {
            m.replace(inst, known);
            self.changed = true;
        }
    }
}
