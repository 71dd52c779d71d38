//! When an instruction of a loop may run before it, and the check that it then stands behind.

use rustc_hash::FxHashMap;

use crate::analysis::{Bounds, bounds, is_invariant};
use crate::grammar::{Effect, Op};
use crate::ir::{Cloner, Edit, Id, Ids, Lits, Module, Ty};

/// How many instructions may stand before the tests that are copied in front of a loop.
const MAX_PREFIX: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// The first iteration runs it, if it passes this many of the loop's first exits.
    Runs(usize),
    /// A read of a buffer that nothing writes, which is safe if the index at this place of its path is in bounds.
    InBounds(usize),
}

/// The start of a loop.
pub struct Entry {
    construct: Id,
    /// The first exits, as long as their conditions can be worked out before the loop.
    exits: Ids,
    /// For each instruction that is sure to follow some of those exits, how many.
    passed: FxHashMap<Id, usize>,
}

impl Entry {
    pub fn new(m: &Module, construct: Id) -> Entry {
        let body = m.body(construct);
        let mut entry = Entry { construct, exits: Ids::new(), passed: FxHashMap::default() };
        let mut computable: Ids = m.params(body).into();
        for (place, inst) in m.insts(body).enumerate() {
            entry.passed.insert(inst, entry.exits.len());
            let is_known = |value: Id| computable.contains(&value) || !m.contains(body, value);
            match m.effect(inst) {
                Effect::NONE if place < MAX_PREFIX && m.args(inst).all(is_known) => computable.push(inst),
                Effect::CONTROL if m.op(inst).is_conditional_jump() && is_known(m.arg(inst, 0)) => {
                    entry.exits.push(inst)
                }
                // What is unknown may end the invocation.
                Effect::CONTROL
                    if m.may_escape(inst) || m.any_inside(inst, &mut |inner| m.effect(inner).is_unknown()) =>
                {
                    break;
                }
                Effect::ANYTHING => break,
                _ => {}
            }
        }
        entry
    }

    pub fn certainty(&self, m: &Module, inst: Id, is_robust: bool) -> Option<Certainty> {
        if let Some(&passed) = self.passed.get(&inst) {
            return Some(Certainty::Runs(passed));
        }
        let pointer = m.arg(inst, 0);
        let root = m.root(pointer);
        if m.op(inst) != Op::Load || m.op(root) != Op::Variable {
            return None;
        }
        // Only the access chains on the way may be unsafe.
        let path = m.path(pointer);
        if !path.iter().all(|&index| is_invariant(m, self.construct, index)) {
            return None;
        }
        if m.is_own(root) {
            return m.is_static_pointer(pointer).then_some(Certainty::Runs(0));
        }
        match bounds(m, pointer) {
            _ if m.effect(inst) != Effect::FIXED_READ => None,
            Bounds::Declared | Bounds::Checked(_) if is_robust => Some(Certainty::Runs(0)),
            Bounds::Checked(place) => Some(Certainty::InBounds(place)),
            _ => None,
        }
    }

    /// Whether an instruction runs only after the exits that a certainty names.
    pub fn is_behind(&self, m: &Module, inst: Id, certainty: Certainty) -> bool {
        let passed = m.ancestor_in(m.body(self.construct), inst).and_then(|outermost| self.passed.get(&outermost));
        passed.is_some_and(|&passed| certainty == Certainty::Runs(passed))
    }

    /// Opens the ifs that stand for the first `count` exits, with their conditions worked out before the loop and
    /// the outermost before `at`. Returns them and the place inside the innermost.
    fn open(&self, m: &mut Module, mut at: Id, count: usize) -> (Ids, Id) {
        let (body, mut cloner, mut branches) = (m.body(self.construct), Cloner::default(), Ids::new());
        cloner.map_all(m.params(body), &m.arg_list(self.construct));
        for &exit in &self.exits[..count] {
            let mut stays = cloner.copy_expression(m, self.construct, body, m.arg(exit, 0));
            if m.op(exit) == Op::JumpIf {
                stays = m.before(self.construct).not(stays);
            }
            branches.push(stays);
        }
        for branch in &mut branches {
            let (construct, [inside, _]) = m.before(at).empty_branch(*branch);
            (*branch, at) = (construct, inside);
        }
        (branches, at)
    }

    /// Runs a copy of an invariant instruction before the loop, and returns its value.
    pub fn run_before(&self, m: &mut Module, inst: Id, certainty: Certainty) -> Id {
        let (body, mut cloner) = (m.body(self.construct), Cloner::default());
        let (branches, at) = match certainty {
            Certainty::Runs(count) => self.open(m, self.construct, count),
            Certainty::InBounds(place) => {
                let pointer = m.arg(inst, 0);
                let (root, path, uint) = (m.root(pointer), m.path(pointer), m.uint_type());
                let index = cloner.copy_expression(m, self.construct, body, path[place]);
                let member = m.int(path[0]).unwrap_or_default() as u32;
                let mut build = m.before(self.construct);
                let length = build.with_lits(Op::ArrayLength, uint, &[root], &[member]);
                let fits = build.compare(Op::ULessThan, index, length);
                let (construct, [inside, _]) = build.empty_branch(fits);
                (Ids::from_elem(construct, 1), inside)
            }
        };
        let mut value = cloner.copy_expression(m, at, body, inst);
        // Zero is what a robust read past the end gives. Unlike an undefined value, it also keeps the guard.
        let ty = m.ty(inst);
        let otherwise = match m.type_has(ty, |ty| m.is_pointer_type(ty)) {
            true => m.undef(ty),
            false => m.intern(Op::ConstantNull, ty, &[], &[]),
        };
        for &branch in branches.iter().rev() {
            let [yes, no] = m.arms(branch).map(|arm| m.terminator(arm));
            m.push_arg(yes, value);
            m.push_arg(no, otherwise);
            value = m.add_param(branch, ty);
            m.inherit(value, inst, Edit::Copy);
        }
        value
    }

    /// Stores a local's value after the loop, as `store` did in it.
    pub fn store_after(&self, m: &mut Module, store: Id, local: Id, certainty: Certainty) {
        let count = if let Certainty::Runs(count) = certainty { count } else { 0 };
        let (_, at) = self.open(m, m.next(self.construct), count);
        let pointer = Cloner::default().copy_expression(m, at, m.body(self.construct), m.arg(store, 0));
        let (value, lits) = (m.before(at).load(local), Lits::from_slice(m.lits(store)));
        m.before(at).with_lits(Op::Store, Ty::NONE, &[pointer, value], &lits);
    }
}
