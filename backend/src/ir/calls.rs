//! The call graph.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, LinkageType};

use super::{Id, Module};
use crate::grammar::{Effect, Op};

impl Module {
    /// The functions that a function names, once for each time that it does.
    pub fn callees(&self, function: Id) -> Vec<Id> {
        let mut callees = Vec::new();
        self.for_each_inside(function, |inst| {
            if self.op(inst).effect() == Effect::Unknown {
                callees.extend(self.args(inst).filter(|&arg| self.op(arg) == Op::Function));
            }
        });
        callees
    }

    /// Whether any function is named by an instruction.
    pub fn has_calls(&self) -> bool {
        self.functions.iter().any(|&function| self.uses(function) > 0)
    }

    pub fn is_function_param(&self, id: Id) -> bool {
        let label = self.parent(id);
        self.op(id) == Op::Param && self.op(label) == Op::Region && self.op(self.parent(label)) == Op::Function
    }

    fn linkage(&self, id: Id) -> Option<LinkageType> {
        let found = self.decorations(id).iter().find(|found| found.kind() == Some(Decoration::LinkageAttributes))?;
        LinkageType::from_u32(*self.words[found.lits].last()?)
    }

    /// Whether a function or a variable is exported or imported, so that code outside the module may use it.
    pub fn is_linked(&self, id: Id) -> bool {
        self.is_decorated(id) && self.linkage(id).is_some()
    }

    /// Whether a function is another module's. Its region then holds only a placeholder.
    pub fn is_imported(&self, function: Id) -> bool {
        self.linkage(function) == Some(LinkageType::Import)
    }

    /// Removes the functions that no entry point and no exported function reaches. Returns whether there were any.
    pub fn remove_uncalled(&mut self) -> bool {
        if self.functions.len() == 1 && self.entry_points().next().is_some() {
            return false;
        }
        let entries: FxHashSet<Id> = self.entry_points().collect();
        let (count, mut work) = (self.functions.len(), self.functions.clone());
        while let Some(function) = work.pop() {
            if self.op(function) == Op::Function
                && self.uses(function) == 0
                && !entries.contains(&function)
                && !self.is_linked(function)
            {
                self.erase(function, &mut |unused| work.push(unused));
            }
        }
        self.functions = self.functions.iter().copied().filter(|&function| !self.is_removed(function)).collect();
        self.functions.len() < count
    }

    /// All functions with their callees, each after those. `None` if there is recursion.
    pub fn callees_first(&self) -> Option<Vec<(Id, Vec<Id>)>> {
        let mut order = Vec::with_capacity(self.functions.len());
        let mut is_done = FxHashMap::default();
        let mut stack = vec![(Id::NONE, self.functions.to_vec(), 0)];
        while let Some((function, callees, next)) = stack.pop() {
            let Some(&callee) = callees.get(next) else {
                is_done.insert(function, true);
                order.extend(function.get().map(|function| (function, callees)));
                continue;
            };
            stack.push((function, callees, next + 1));
            match is_done.get(&callee) {
                Some(true) => {}
                Some(false) => return None,
                None => {
                    is_done.insert(callee, false);
                    stack.push((callee, self.callees(callee), 0));
                }
            }
        }
        Some(order)
    }
}
