//! Marks as gone each value of a source variable that an instruction names and cannot see. Copying code relies on that.

use crate::ir::{Id, Ids, Loc, Module, Table};

/// Through how many constructs a value is followed outwards.
const MAX_EXITS: usize = 16;

struct Settler<'m> {
    m: &'m mut Module,
    is_visible: Table<bool>,
    /// For a value, the result as which it always leaves its construct.
    results: Table<Id>,
}

impl Module {
    pub fn settle_values(&mut self) {
        if self.describes_variables() {
            let mut settler = Settler { is_visible: self.table(), results: self.table(), m: self };
            settler.m.bodies().into_iter().for_each(|body| settler.region(body));
        }
    }
}

impl Settler<'_> {
    fn region(&mut self, region: Id) {
        let (mut defined, mut latest) = (self.m.param_list(region), (Loc::default(), Loc::default()));
        defined.iter().for_each(|&param| self.is_visible[param] = true);
        let mut inst = self.m.first(region);
        while inst.is_some() {
            if latest.0 != self.m[inst].loc {
                latest = (self.m[inst].loc, self.settled(self.m[inst].loc));
            }
            self.m[inst].loc = latest.1;
            let made = if self.m.op(inst).is_construct() { self.construct(inst) } else { Ids::from_elem(inst, 1) };
            made.iter().for_each(|&value| self.is_visible[value] = true);
            defined.extend(made);
            inst = self.m.next(inst);
        }
        defined.into_iter().for_each(|value| self.is_visible[value] = false);
    }

    /// Returns its results.
    fn construct(&mut self, construct: Id) -> Ids {
        self.m.region_list(construct).into_iter().for_each(|inner| self.region(inner));
        for &result in self.m.params(construct) {
            let first = self.m.sources(result).next().unwrap_or_default();
            if first.is_some() && self.m.sources(result).all(|source| source == first) {
                self.results[first] = result;
            }
        }
        self.m.param_list(construct)
    }

    fn settled(&mut self, loc: Loc) -> Loc {
        let m = &mut *self.m;
        let mut values = m.bindings(m.location(loc).values).to_vec();
        for (_, value) in &mut values {
            let mut forms =
                std::iter::successors(m.resolve(*value).get(), |&inner| self.results[inner].get()).take(MAX_EXITS);
            *value = forms
                .find(|&form| !m.is_removed(form) && (self.is_visible[form] || m.is_global(form)))
                .unwrap_or_default();
        }
        let values = m.intern_bindings(&values);
        m.with_values(loc, values)
    }
}
