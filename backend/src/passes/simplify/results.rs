//! Parameters and results that are unused, have one value, or equal another.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Simplifier;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

impl Simplifier<'_> {
    pub(super) fn simplify_results(&mut self, construct: Id) {
        for result in self.m.param_list(construct) {
            if let Some(value) = self.tested_condition(result) {
                self.substitute(result, value);
            }
        }
        self.simplify_params(construct);
    }

    /// The regions of the label's construct must be closed.
    pub(super) fn simplify_params(&mut self, label: Id) {
        if self.m.params(label).is_empty() {
            return;
        }
        let mut dropped = Ids::new();
        for param in self.m.param_list(label) {
            if self.m.uses(param) > 0
                && let Some(value) = self.only_source(param).or_else(|| self.twin(param))
            {
                self.substitute(param, value);
            }
            if self.m.uses(param) == 0 {
                dropped.extend(self.m.sources(param));
            }
        }
        self.changed |= self.m.retain_params(label, |m, param| m.uses(param) > 0);
        self.m.remove_unused(dropped);
    }

    fn substitute(&mut self, param: Id, value: Id) {
        if !self.m.loses_non_uniform(param, value) {
            self.m.replace_uses(param, value);
        }
    }

    /// The condition of the if whose result is true exactly when that is.
    fn tested_condition(&self, result: Id) -> Option<Id> {
        let (m, construct) = (&*self.m, self.m.parent(result));
        if m.op(construct) != Op::If || m.op(m.ty(result)) != Op::TypeBool || m.edges(construct).count() != 2 {
            return None;
        }
        let yielded = m.arms(construct).map(|arm| m.bits(m.edge_arg(m.terminator(arm), m.param_index(result))));
        (yielded == [Some(1), Some(0)]).then(|| m.arg(construct, 0))
    }

    /// An undefined source may as well have the value of the others.
    fn only_source(&self, param: Id) -> Option<Id> {
        let m = &*self.m;
        let mut defined = m.sources(param).filter(|&source| source != param && m.op(source) != Op::Undef);
        let Some(first) = defined.next() else { return m.sources(param).find(|&source| source != param) };
        (self.is_visible(first) && defined.all(|source| source == first)).then_some(first)
    }

    /// An earlier parameter of the same label that always has the same value.
    fn twin(&mut self, param: Id) -> Option<Id> {
        let m = &*self.m;
        if m.params(m.parent(param)).len() == 1 {
            return None;
        }
        let mut hasher = FxHasher::default();
        m.parent(param).hash(&mut hasher);
        m.sources(param).for_each(|source| step_of(m, param, source).hash(&mut hasher));
        let twin = self.values.exchange(hasher.finish() as u32, param)?;
        let is_sibling =
            twin != param && m.op(twin) == Op::Param && m.parent(twin) == m.parent(param) && m.uses(twin) > 0;
        let steps = |of: Id| m.sources(of).map(move |source| step_of(m, of, source));
        (is_sibling && m.ty(twin) == m.ty(param) && m.same_decorations(twin, param) && steps(twin).eq(steps(param)))
            .then_some(twin)
    }
}

/// A source, or what it adds to the parameter: two counters with one start and one step are the same.
fn step_of(m: &Module, param: Id, source: Id) -> (bool, Id) {
    let adds = m.op(source) == Op::IAdd && m.arg(source, 0) == param && m.decorations(source).is_empty();
    (adds, if adds { m.arg(source, 1) } else { source })
}
