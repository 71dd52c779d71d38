//! Branches that are decided, empty or one-sided. Each function returns the instruction that the walk goes on with.

use rustc_hash::FxHashSet;
use spirv::SelectionControl;

use super::{FUEL, Simplifier};
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, reshape};

impl Simplifier<'_> {
    pub(super) fn control(&mut self, inst: Id) -> Id {
        match self.m.op(inst) {
            Op::If => self.branch(inst),
            Op::Switch => self.switch(inst),
            Op::Loop => self.repetition(inst),
            Op::Block => self.block(inst),
            Op::JumpIf | Op::JumpUnless => self.conditional_jump(inst),
            _ => self.m.next(inst),
        }
    }

    fn changed_to(&mut self, next: Id) -> Id {
        self.changed = true;
        next
    }

    /// Drops a negation from a branch's condition. Returns whether there was one.
    fn strip_not(&mut self, inst: Id) -> bool {
        let condition = self.m.arg(inst, 0);
        let negated = self.m.op(condition) == Op::LogicalNot;
        if negated {
            self.m.set_arg(inst, 0, self.m.arg(condition, 0));
            self.m.remove_unused(Ids::from_elem(condition, 1));
            self.changed = true;
        }
        negated
    }

    fn conditional_jump(&mut self, jump: Id) -> Id {
        if self.strip_not(jump) {
            self.m.set_op(jump, if self.m.op(jump) == Op::JumpIf { Op::JumpUnless } else { Op::JumpIf });
        }
        let m = &mut *self.m;
        let (condition, when, next) = (m.arg(jump, 0), m.op(jump) == Op::JumpIf, m.next(jump));
        let goes_anyway =
            m.op(next) == Op::Jump && m.target(next) == m.target(jump) && m.edge_args(next) == m.edge_args(jump);
        let next = match m.bits(condition).map(|bits| (bits != 0) == when) {
            Some(true) => reshape::cut_with_jump(m, jump, m.target(jump), &m.edge_args(jump)),
            None if !goes_anyway => {
                self.assume(condition, !when, self.m.parent(jump));
                return next;
            }
            _ => m.remove_with_operands(jump),
        };
        self.changed_to(next)
    }

    fn branch(&mut self, construct: Id) -> Id {
        if self.strip_not(construct) {
            self.m.swap_arms(construct);
        }
        let (condition, arms) = (self.m.arg(construct, 0), self.m.arms(construct));
        if let Some(bits) = self.m.bits(condition) {
            let next = reshape::dissolve(self.m, construct, arms[usize::from(bits == 0)]);
            return self.changed_to(next);
        }
        self.pull_out_last_arm(construct);
        for (arm, holds) in arms.into_iter().zip([true, false]) {
            self.assume(condition, holds, arm);
            self.region(arm);
        }
        let next = self.m.next(construct);
        let falls = arms.map(|arm| self.m.falls_through(arm));
        if falls == [true, true] {
            return self.join(construct);
        }
        if falls == [false, false] {
            return self.finish(construct);
        }
        let pulled = self.pull_out_last_arm(construct);
        let (condition, leaving) = (self.m.arg(construct, 0), arms[usize::from(falls[0])]);
        self.assume(condition, falls[0], self.m.parent(construct));
        let last = self.m.terminator(leaving);
        let next = if pulled { next } else { self.m.next(construct) };
        if self.m.is_bare(leaving) && self.m.op(last) == Op::Jump {
            let (target, values) = (self.m.target(last), self.m.edge_args(last));
            self.m.before(construct).jump_when(condition, falls[1], target, &values);
            self.m.remove(construct);
            self.changed = true;
        }
        next
    }

    /// `if c { a; break } else { b }` becomes `if c { a; break }; b`. The same invocations run `b` together.
    fn pull_out_last_arm(&mut self, construct: Id) -> bool {
        let m = &mut *self.m;
        let arms = m.arms(construct);
        let owner = m.parent(m.parent(construct));
        let arm = match arms.map(|arm| m.falls_through(arm)) {
            [true, true] => return false,
            [true, false] => arms[0],
            [false, true] => arms[1],
            [false, false] if m.target(m.terminator(arms[0])) == owner && m.op(owner) == Op::Block => arms[0],
            [false, false] => arms[usize::from(!m.is_bare(arms[1]))],
        };
        let (last, next) = (m.terminator(arm), m.next(construct));
        if m.falls_through(arm) {
            if m.is_bare(arm) && m.params(construct).is_empty() {
                return false;
            }
            m.move_range_before(next, m.first(arm), last);
            let values = m.edge_args(last);
            m.bind_params_before(next, construct, &values);
            m.set_args(last, &[]);
        } else {
            m.remove_rest(next);
            m.retain_params(construct, |_, _| false);
            m.move_rest(m.parent(construct), m.first(arm));
            m.append_jump(arm, construct, &[]);
        }
        self.changed = true;
        true
    }

    /// An if whose arms both go on. If they hold nothing, its results are selects.
    fn join(&mut self, construct: Id) -> Id {
        let next = self.finish(construct);
        let m = &mut *self.m;
        let is_hinted = m.lits(construct)[0] & SelectionControl::DONT_FLATTEN.bits() != 0;
        let keeps = (is_hinted || m.is_fixed(construct)) && !m.params(construct).is_empty();
        if keeps || !m.arms(construct).iter().all(|&arm| m.is_bare(arm)) || !m.can_select_params(construct) {
            return next;
        }
        let made = m.node_count();
        reshape::branch_to_selects(m, construct);
        self.values_since(made, FUEL);
        self.changed_to(next)
    }

    /// What every construct needs once its regions are done.
    fn finish(&mut self, construct: Id) -> Id {
        if self.m.is_reached(construct) {
            self.simplify_results(construct);
        } else {
            self.changed |= reshape::cut_after(self.m, construct);
        }
        self.m.next(construct)
    }

    fn switch(&mut self, construct: Id) -> Id {
        let m = &mut *self.m;
        let (selector, dispatch) = (m.arg(construct, 0), m.body(construct));
        if let Some(taken) = self.taken_case(dispatch, selector) {
            let block = self.switch_to_block(construct, taken);
            return self.changed_to(block);
        }
        for region in self.m.region_list(construct) {
            if region != dispatch {
                self.simplify_params(region);
            }
            self.region(region);
        }
        self.finish(construct)
    }

    fn taken_case(&self, dispatch: Id, selector: Id) -> Option<Id> {
        let m = &*self.m;
        if m.is_bare(dispatch) {
            return Some(m.first(dispatch));
        }
        let (value, scalar) = (m.int(selector)?, m.scalar(m.ty(selector))?);
        let number =
            |words: &[u32]| words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word)) & scalar.mask();
        let matches =
            |case: Id| m.lits(case).chunks(scalar.width().div_ceil(32) as usize).any(|words| number(words) == value);
        m.insts(dispatch).find(|&case| m.op(case) == Op::Jump || matches(case))
    }

    /// Replaces a switch by a block with the case that `edge` goes to, and those that it falls into.
    fn switch_to_block(&mut self, construct: Id, mut edge: Id) -> Id {
        let m = &mut *self.m;
        let (block, body) = reshape::block_in_place_of(m, construct);
        for exit in m.edge_list(construct) {
            m.redirect(exit, block, &m.edge_args(exit));
        }
        while m.op(m.target(edge)) == Op::Region {
            let case = m.target(edge);
            m.bind_params(case, &m.edge_args(edge));
            m.remove(edge);
            edge = m.terminator(case);
            m.move_rest(body, m.first(case));
        }
        m.remove_with_operands(construct);
        block
    }

    fn repetition(&mut self, construct: Id) -> Id {
        let body = self.m.body(construct);
        if self.m.back_edge(construct).is_none() {
            self.m.loop_to_block(construct);
            return self.changed_to(construct);
        }
        self.simplify_params(body);
        let count = self.m.params(body).len();
        self.region(body);
        self.simplify_params(body);
        self.is_unsettled |= self.m.params(body).len() < count || self.m.back_edge(construct).is_none();
        if self.m.back_edge(construct).is_none() {
            self.m.loop_to_block(construct);
            self.changed = true;
        }
        self.finish(construct)
    }

    fn block(&mut self, block: Id) -> Id {
        // A block directly in a loop is where `continue` goes. Nesting those is a choice for `remove-continues`.
        let in_loop = self.m.op(self.m.parent(self.m.parent(block))) == Op::Loop;
        self.skip_to_next_jump(block);
        let unwrapped = if in_loop {
            reshape::nest_guards(self.m, block, 1)
        } else {
            reshape::unwrap_block(self.m, block, self.depth)
        };
        if let Some(first) = unwrapped {
            return self.changed_to(first);
        }
        let (body, count) = (self.m.body(block), self.m.edges(block).count());
        self.region(body);
        let last = self.m.terminator(body);
        if self.m.edges(block).all(|edge| edge == last) {
            let (next, goes_on) = (self.m.next(block), self.m.target(last) == block);
            reshape::dissolve(self.m, block, body);
            return self.changed_to(if goes_on { next } else { Id::NONE });
        }
        self.is_unsettled |= self.m.edges(block).count() < count;
        self.shrink(block);
        self.finish(block)
    }

    /// Where a block is followed by a jump out of another, its own jumps can go straight there.
    fn skip_to_next_jump(&mut self, block: Id) {
        let m = &mut *self.m;
        let next = m.next(block);
        let is_marked = |&result: &Id| m.has(result, Flags::NON_UNIFORM);
        if m.op(next) == Op::Jump && m.op(m.target(next)) == Op::Block && !m.params(block).iter().any(is_marked) {
            reshape::thread_through_next_jump(m, block);
        }
    }

    /// Moves out of a block what stands before its first jump, so that a loop's test is not hidden in it.
    fn shrink(&mut self, block: Id) {
        let m = &mut *self.m;
        let body = m.body(block);
        let leaving: FxHashSet<Id> = m.edges(block).filter_map(|edge| m.ancestor_in(body, edge)).collect();
        let until = m.insts(body).find(|inst| leaving.contains(inst)).unwrap_or(m.first(body));
        self.changed |= until != m.first(body);
        m.move_range_before(block, m.first(body), until);
    }
}
