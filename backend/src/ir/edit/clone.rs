//! Copying instructions.

use rustc_hash::FxHashMap;

use crate::ir::{Edit, Id, Ids, Module, Table};

/// Copies instructions, sending their operands and jumps to the copies made before.
pub struct Cloner<C = FxHashMap<Id, Id>> {
    copies: C,
}

/// The latest copy of each original.
pub trait Copies {
    fn find(&self, original: Id) -> Option<Id>;
    fn note(&mut self, original: Id, copy: Id);
}

impl Copies for FxHashMap<Id, Id> {
    fn find(&self, original: Id) -> Option<Id> {
        self.get(&original).copied()
    }

    fn note(&mut self, original: Id, copy: Id) {
        self.insert(original, copy);
    }
}

impl Copies for Table<Id> {
    fn find(&self, original: Id) -> Option<Id> {
        self[original].get()
    }

    fn note(&mut self, original: Id, copy: Id) {
        self[original] = copy;
    }
}

impl Default for Cloner {
    fn default() -> Cloner {
        Cloner { copies: FxHashMap::default() }
    }
}

/// Quicker, but as large as the module: one serves a whole pass. It forgets nothing, so what it copied must not be
/// an operand of what it copies later, unless that is copied again first.
pub type BulkCloner = Cloner<Table<Id>>;

impl BulkCloner {
    pub fn new() -> BulkCloner {
        Cloner { copies: Table::new() }
    }
}

impl<C: Copies> Cloner<C> {
    /// Makes copies use `to` where the originals use the value or the label `from`.
    /// A global is not to be mapped, as some operands must be constants.
    pub fn map(&mut self, from: Id, to: Id) {
        self.copies.note(from, to);
    }

    pub fn map_all(&mut self, from: &[Id], to: &[Id]) {
        from.iter().zip(to).for_each(|(&from, &to)| self.map(from, to));
    }

    /// What stands for a value or a label in the copies.
    pub fn get(&self, id: Id) -> Id {
        self.copies.find(id).unwrap_or(id)
    }

    pub fn get_all(&self, ids: &[Id]) -> Ids {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    /// Copies the instructions from `from` up to but not including `until` (none: to the end) before `at`.
    pub fn copy_range(&mut self, m: &mut Module, at: Id, mut from: Id, until: Id) {
        while from != until {
            self.copy_before(m, at, from);
            from = m.next(from);
        }
    }

    pub fn copy_before(&mut self, m: &mut Module, at: Id, inst: Id) -> Id {
        let copy = self.copy(m, inst);
        m.insert_before(at, copy);
        copy
    }

    /// What stands at `at`, outside `region`, for a value: copies of the instructions in the region that make it.
    /// Every parameter of the region that it depends on must be mapped.
    pub fn copy_expression(&mut self, m: &mut Module, at: Id, region: Id, value: Id) -> Id {
        if self.copies.find(value).is_none() && m.contains(region, value) {
            m.arg_list(value).into_iter().for_each(|arg| _ = self.copy_expression(m, at, region, arg));
            let copy = self.copy_before(m, at, value);
            m.note_move(copy);
        }
        self.get(value)
    }

    /// Fills an empty region with a copy of another's instructions.
    pub fn copy_region(&mut self, m: &mut Module, to: Id, from: Id) {
        let mut inst = m.first(from);
        while inst.is_some() {
            let copy = self.copy(m, inst);
            m.append(to, copy);
            inst = m.next(inst);
        }
    }

    fn copy(&mut self, m: &mut Module, inst: Id) -> Id {
        let (old, mut args) = (m[inst].args, m.ids.open());
        for index in 0..old.len() {
            let arg = self.get(m.resolve(m.ids.get(old, index)));
            m.ids.append(&mut args, arg);
        }
        let copy = m.add_blank();
        m.define(copy, m.op(inst), m.ty(inst), args, m[inst].lits);
        let marks = m[inst].marks();
        m[copy].set_marks(marks);
        self.map(inst, copy);
        if m.describes_variables() {
            self.copy_location(m, copy, inst);
        }
        if m.op(inst).is_construct() {
            self.copy_params(m, copy, inst);
            let regions = m.region_list(inst);
            for &region in &regions {
                let new = m.add_region(copy);
                self.map(region, new);
                self.copy_params(m, new, region);
            }
            for region in regions {
                self.copy_region(m, self.get(region), region);
            }
        } else if let Some(target) = m.target(inst).get() {
            m.connect(copy, self.get(target));
        }
        copy
    }

    /// Gives the label `to` a parameter for each one of `from`.
    pub fn copy_params(&mut self, m: &mut Module, to: Id, from: Id) {
        for param in m.param_list(from) {
            let copy = m.add_param_for(to, param, Edit::Replace);
            self.map(param, copy);
            if m.describes_variables() {
                self.copy_location(m, copy, param);
            }
        }
    }

    #[cold]
    fn copy_location(&self, m: &mut Module, copy: Id, original: Id) {
        m[copy].loc = m.map_bindings(m[original].loc, |_, piece, value| (piece, self.get(value)));
    }
}
