//! Checks the rules of the IR.

mod signature;

use signature::{is_well_typed, is_well_typed_type};

use super::{Id, Module, Table, Ty};
use crate::grammar::Op;

/// How deep constructs may nest. SPIR-V allows 1,023, and one of its constructs becomes up to three of ours.
pub const MAX_NESTING: usize = 3 * 1024;

/// A value whose definition the walk has passed, or a construct that it has entered.
#[derive(Clone, Copy, Default)]
struct Seen {
    ty: Ty,
    /// Its place in [`Verifier::open`].
    scope: u32,
}

const WRONG_TYPE: &str = "has operands or a result of the wrong type";

/// The scope of the globals. Zero is that of what has not been seen.
const GLOBAL: u32 = 1;

struct Verifier<'m> {
    m: &'m Module,
    /// For each region and construct so far, whether the walk is in it.
    open: Vec<bool>,
    /// What has been replaced is never seen, so most operands need not be resolved.
    seen: Table<Seen>,
    function: Id,
    /// The types of the operands of the instruction in hand.
    types: Vec<Ty>,
}

/// Returns what is wrong with the first instruction that breaks a rule.
pub fn verify(m: &Module) -> Result<(), String> {
    let mut open = Vec::with_capacity(64);
    open.extend([false, true]);
    let mut verifier = Verifier { m, open, seen: m.table(), function: Id::NONE, types: Vec::with_capacity(8) };
    if let Some(&global) = m.globals.iter().find(|&&global| !verifier.global(global)) {
        return Err(format!("the operands of an Op{} do not fit its type", m.op(global).name()));
    }
    for &function in &m.functions {
        verifier.function = function;
        verifier.region(m.body(function)).map_err(|(inst, problem)| {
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

impl Verifier<'_> {
    #[inline(always)]
    fn see(&mut self, value: Id, scope: u32) {
        if !self.m.is_replaced(value) {
            self.seen[value] = Seen { ty: self.m.ty(value), scope };
        }
    }

    fn enter(&mut self) -> u32 {
        self.open.push(true);
        self.open.len() as u32 - 1
    }

    fn global(&mut self, global: Id) -> bool {
        let m = self.m;
        if m.ty(global).is_none() {
            return is_well_typed_type(m, Ty::from_node(global));
        }
        if !m.is_removed(global) {
            self.see(global, GLOBAL);
        }
        self.types.clear();
        self.types.extend(m.args(global).map(|arg| m.ty(arg)));
        is_well_typed(m, global, m.op(global), m.ty(global), &self.types)
    }

    fn region(&mut self, region: Id) -> Result<(), (Id, &'static str)> {
        let (m, scope) = (self.m, self.enter());
        m.params(region).iter().for_each(|&param| self.see(param, scope));
        let (mut inst, last) = (m.first(region), m.terminator(region));
        if !m.op(last).is_terminator() {
            return Err((m.parent(region), "has a region without a terminator"));
        }
        while inst.is_some() {
            let (op, node) = (m.op(inst), &m[inst]);
            let is_control = op.effect().is_control();
            if node.parent != region || op == Op::Removed || (is_control && op.is_terminator() != (inst == last)) {
                return Err((inst, "is out of place"));
            }
            if !self.note_types(&m.ids[node.args]) {
                return Err((inst, "uses a value whose definition does not dominate it"));
            }
            if is_control {
                self.control(region, inst, scope)?;
            } else if is_well_typed(m, inst, op, node.ty, &self.types) && node.target.is_none() {
                self.see(inst, scope);
            } else {
                return Err((inst, WRONG_TYPE));
            }
            inst = node.next;
        }
        self.open[scope as usize] = false;
        Ok(())
    }

    /// Returns whether all are visible.
    #[inline(always)]
    fn note_types(&mut self, args: &[Id]) -> bool {
        let (Verifier { m, open, seen, types, .. }, mut are_visible) = (self, true);
        types.clear();
        types.extend(args.iter().map(|&arg| match seen[arg] {
            Seen { ty, scope } if open[scope as usize] => ty,
            _ => {
                let arg = m.resolve(arg);
                are_visible &= open[seen[arg].scope as usize] || (m.is_global(arg) && !m.is_removed(arg));
                m.ty(arg)
            }
        }));
        are_visible
    }

    #[inline(never)]
    fn control(&mut self, region: Id, inst: Id, scope: u32) -> Result<(), (Id, &'static str)> {
        let (m, op, first) = (self.m, self.m.op(inst), self.types.first().copied().unwrap_or_default());
        let fits = match op {
            Op::Return => m.op(m.ty(self.function)) == Op::TypeVoid,
            Op::ReturnValue => first == m.ty(self.function),
            Op::If | Op::JumpIf | Op::JumpUnless => m.op(first) == Op::TypeBool,
            Op::Switch => m.op(first) == Op::TypeInt,
            _ => true,
        };
        if !fits {
            return Err((inst, WRONG_TYPE));
        }
        if let Some(target) = m.target(inst).get() {
            self.edge(region, inst, target).map_err(|problem| (inst, problem))?;
        }
        if op.is_construct() {
            let inside = self.enter();
            self.see(inst, inside);
            m.regions(inst).iter().try_for_each(|&inner| self.region(inner))?;
            self.open[inside as usize] = false;
            m.params(inst).iter().for_each(|&result| self.see(result, scope));
        }
        Ok(())
    }

    fn edge(&self, region: Id, edge: Id, target: Id) -> Result<(), &'static str> {
        let m = self.m;
        let (owner, is_jump) = (m.parent(region), m.op(edge) == Op::Jump);
        let allowed = match m.op(target) {
            Op::If => is_jump && owner == target,
            Op::Region if m.op(edge) == Op::Loop => m.parent(target) == edge,
            Op::Region if m.op(owner) == Op::Switch => m.parent(target) == owner && !m.op(edge).is_conditional_jump(),
            Op::Region => is_jump && target == region && m.op(owner) == Op::Loop,
            op => op.is_construct() && self.open[self.seen[target].scope as usize],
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
