//! Checks the rules of the IR.

use super::{Id, Module, Table};
use crate::grammar::Op;

/// How deep constructs may nest. SPIR-V allows 1,023, and one of its constructs becomes up to three of ours.
pub const MAX_NESTING: usize = 3 * 1024;

struct Verifier {
    /// The regions and constructs that the walk is in.
    open: Table<bool>,
    /// The region of each value whose definition the walk has passed.
    homes: Table<Id>,
    function: Id,
    /// The types of the operands of the instruction in hand.
    types: Vec<Id>,
}

/// Returns what is wrong with the first instruction that breaks a rule.
pub fn verify(m: &Module) -> Result<(), String> {
    let mut verifier = Verifier { open: m.table(), homes: m.table(), function: Id::NONE, types: Vec::with_capacity(8) };
    if let Some(&global) = m.globals.iter().find(|&&global| !verifier.global(m, global)) {
        return Err(format!("the operands of an Op{} do not fit its type", m.op(global).name()));
    }
    for &function in &m.functions {
        verifier.function = function;
        verifier.region(m, m.body(function)).map_err(|(inst, problem)| {
            let name = m.name(function).map_or_else(|| "a function".into(), |name| format!("function \"{name}\""));
            format!("an Op{} in {name} {problem}", m.op(inst).name())
        })?;
    }
    if cfg!(test) || cfg!(debug_assertions) { check_use_counts(m) } else { Ok(()) }
}

fn check_use_counts(m: &Module) -> Result<(), String> {
    let mut uses: Table<u32> = m.table();
    let insts = m.find(|_| true);
    insts.iter().flat_map(|&inst| m.args(inst)).for_each(|arg| uses[arg] += 1);
    match insts.iter().flat_map(|inst| m.params(*inst).iter().chain([inst])).find(|&&id| uses[id] != m.uses(id)) {
        Some(&id) => Err(format!("an Op{} has {} uses but counts {}", m.op(id).name(), uses[id], m.uses(id))),
        None => Ok(()),
    }
}

impl Verifier {
    fn global(&mut self, m: &Module, global: Id) -> bool {
        if m.ty(global).is_none() {
            return m.is_well_typed_type(global);
        }
        self.types.clear();
        m.args(global).for_each(|arg| self.types.push(m.ty(arg)));
        m.is_well_typed(global, &self.types)
    }

    fn region(&mut self, m: &Module, region: Id) -> Result<(), (Id, &'static str)> {
        self.open[region] = true;
        m.params(region).iter().for_each(|&param| self.homes[param] = region);
        let last = m.terminator(region);
        if !m.op(last).is_terminator() {
            return Err((m.parent(region), "has a region without a terminator"));
        }
        for inst in m.insts(region) {
            self.instruction(m, region, inst, inst == last).map_err(|problem| (inst, problem))?;
            if m.op(inst).is_construct() {
                self.open[inst] = true;
                m.regions(inst).iter().try_for_each(|&inner| self.region(m, inner))?;
                self.open[inst] = false;
                m.params(inst).iter().for_each(|&result| self.homes[result] = region);
            } else {
                self.homes[inst] = region;
            }
        }
        self.open[region] = false;
        Ok(())
    }

    fn instruction(&mut self, m: &Module, region: Id, inst: Id, is_last: bool) -> Result<(), &'static str> {
        let op = m.op(inst);
        if m.parent(inst) != region || op == Op::Removed || op.is_terminator() != is_last {
            return Err("is out of place");
        }
        self.types.clear();
        for arg in m.args(inst) {
            let is_visible = if m.is_global(arg) { !m.is_removed(arg) } else { self.open[self.homes[arg]] };
            if !is_visible {
                return Err("uses a value whose definition does not dominate it");
            }
            self.types.push(m.ty(arg));
        }
        let fits = match op {
            Op::Return => m.op(m.ty(self.function)) == Op::TypeVoid,
            Op::ReturnValue => m.ty(m.arg(inst, 0)) == m.ty(self.function),
            _ => m.is_well_typed(inst, &self.types),
        };
        if !fits {
            return Err("has operands or a result of the wrong type");
        }
        m.target(inst).get().map_or(Ok(()), |target| self.edge(m, region, inst, target))
    }

    fn edge(&self, m: &Module, region: Id, edge: Id, target: Id) -> Result<(), &'static str> {
        let (owner, is_jump) = (m.parent(region), m.op(edge) == Op::Jump);
        let allowed = match m.op(target) {
            Op::If => is_jump && owner == target,
            Op::Region if m.op(edge) == Op::Loop => m.parent(target) == edge,
            Op::Region if m.op(owner) == Op::Switch => m.parent(target) == owner && !m.op(edge).is_conditional_jump(),
            Op::Region => is_jump && target == region && m.op(owner) == Op::Loop,
            op => op.is_construct() && self.open[target],
        };
        if !allowed {
            return Err("goes to a label that it may not reach");
        }
        let passed = self.types.iter().copied().skip(m.first_edge_arg(edge));
        if passed.eq(m.params(target).iter().map(|&param| m.ty(param))) {
            Ok(())
        } else {
            Err("passes a value of the wrong type to a phi")
        }
    }
}
