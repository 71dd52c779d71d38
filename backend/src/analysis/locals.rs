//! The function-local variables, and the loads, stores and access chains through each pointer into them.

use rustc_hash::FxHashSet;
use spirv::StorageClass;

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Table};

#[derive(Default)]
pub struct Locals {
    pub variables: Vec<Id>,
    /// For each pointer, its latest entry in `links`, from one.
    heads: Table<u32>,
    /// A user, and the entry before it.
    links: Vec<(Id, u32)>,
}

impl Locals {
    /// The local structs, arrays and matrices.
    pub fn aggregates(m: &Module) -> Locals {
        let mut locals = Locals::default();
        let is_aggregate = |variable| m.is_aggregate(m.pointee(variable));
        if m.local_variables().any(is_aggregate) {
            locals = Locals::empty(m);
            m.functions.iter().for_each(|&function| m.for_each_inside(function, |inst| locals.add(m, inst)));
            locals.variables.retain(|&variable| is_aggregate(variable));
        }
        locals
    }

    /// Whether there may be a local that is indexed only by constants. Much quicker than finding out.
    pub fn may_be_static(m: &Module) -> bool {
        let is_indexed = |&variable: &Id| matches!(m.op(m.pointee(variable)), Op::TypeArray | Op::TypeMatrix);
        let mut left = FxHashSet::default();
        for variable in m.local_variables() {
            if !is_indexed(&variable) {
                return true;
            }
            left.insert(variable);
        }
        for chain in m.with_op(Op::AccessChain) {
            if left.is_empty() {
                break;
            }
            if m.class_of(chain) == Some(StorageClass::Function) && m.arg_count(chain) > 1 {
                let variable = m.arg(chain, 0);
                if !m.is_constant(m.arg(chain, 1)) || m.length(m.pointee(variable)).is_none() {
                    left.remove(&variable);
                }
            }
        }
        !left.is_empty()
    }

    pub fn empty(m: &Module) -> Locals {
        Locals { variables: Vec::with_capacity(32), heads: m.table(), links: Vec::with_capacity(m.node_count() / 2) }
    }

    /// Takes note of an instruction.
    #[inline(always)]
    pub fn add(&mut self, m: &Module, inst: Id) {
        match m.op(inst) {
            Op::Variable => self.variables.push(inst),
            Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain => {
                let pointer = m.arg(inst, 0);
                if m.class_of(pointer) == Some(StorageClass::Function) {
                    self.add_user(pointer, inst);
                }
            }
            _ => {}
        }
    }

    pub fn add_user(&mut self, pointer: Id, user: Id) {
        self.links.push((user, self.heads[pointer]));
        self.heads[pointer] = self.links.len() as u32;
    }

    /// The loads, stores and access chains whose address is this variable or access chain, the latest first.
    pub fn users(&self, pointer: Id) -> impl Iterator<Item = Id> + Clone {
        let link = |index: u32| Some(self.links[(index as usize).checked_sub(1)?]);
        std::iter::successors(link(self.heads[pointer]), move |&(_, before)| link(before)).map(|(user, _)| user)
    }

    /// Whether those are all of its uses.
    pub fn is_only_accessed(&self, m: &Module, pointer: Id) -> bool {
        self.users(pointer).count() == m.uses(pointer) as usize
    }

    /// The loads and stores of a variable and of its parts, and the access chains that lead to them.
    /// `None` if a pointer into it is used in any other way, or an access is volatile.
    pub fn accesses(&self, m: &Module, variable: Id) -> Option<Ids> {
        let (mut found, mut done) = (Ids::new(), 0);
        let mut pointer = variable;
        loop {
            let count = found.len();
            for user in self.users(pointer) {
                if !m.op(user).is_access_chain() && !m.is_plain_access(user) {
                    return None;
                }
                found.push(user);
            }
            if found.len() - count != m.uses(pointer) as usize {
                return None;
            }
            let Some(skipped) = found[done..].iter().position(|&user| m.op(user).is_access_chain()) else {
                return Some(found);
            };
            pointer = found[done + skipped];
            done += skipped + 1;
        }
    }
}
