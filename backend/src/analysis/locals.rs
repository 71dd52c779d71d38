//! The function-local variables, and the instructions that use each pointer into them.

use spirv::StorageClass;

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Table};

pub struct Locals {
    pub variables: Vec<Id>,
    /// For each pointer, its latest entry in `links`, from one.
    heads: Table<u32>,
    /// A user, and the entry before it.
    links: Vec<(Id, u32)>,
}

impl Locals {
    pub fn new(m: &Module) -> Locals {
        let mut locals = Locals::empty(m);
        m.functions.iter().for_each(|&function| m.for_each_inside(function, |inst| locals.add(m, inst)));
        locals
    }

    pub fn empty(m: &Module) -> Locals {
        Locals { variables: Vec::new(), heads: m.table(), links: Vec::new() }
    }

    /// Takes note of an instruction.
    pub fn add(&mut self, m: &Module, inst: Id) {
        if m.op(inst) == Op::Variable {
            self.variables.push(inst);
        }
        for arg in m.args(inst) {
            let op = m.op(arg);
            if (op == Op::Variable || op.is_access_chain()) && m.class_of(arg) == Some(StorageClass::Function) {
                self.add_user(arg, inst);
            }
        }
    }

    pub fn add_user(&mut self, pointer: Id, user: Id) {
        self.links.push((user, self.heads[pointer]));
        self.heads[pointer] = self.links.len() as u32;
    }

    /// The instructions that use a variable or an access chain, the latest first.
    pub fn users(&self, pointer: Id) -> impl Iterator<Item = Id> + Clone {
        let link = |index: u32| Some(self.links[(index as usize).checked_sub(1)?]);
        std::iter::successors(link(self.heads[pointer]), move |&(_, before)| link(before)).map(|(user, _)| user)
    }

    /// The loads and stores of a variable and of its parts, and the access chains that lead to them.
    /// `None` if a pointer into it is used in any other way, or an access is volatile.
    pub fn accesses(&self, m: &Module, variable: Id) -> Option<Ids> {
        let (mut found, mut done) = (Ids::new(), 0);
        let mut pointer = variable;
        loop {
            for user in self.users(pointer) {
                let is_access = matches!(m.op(user), Op::Load | Op::Store) && m.is_plain_access(user);
                if !(is_access || m.op(user).is_access_chain()) || m.arg(user, 0) != pointer {
                    return None;
                }
                found.push(user);
            }
            let Some(skipped) = found[done..].iter().position(|&user| m.op(user).is_access_chain()) else {
                return Some(found);
            };
            pointer = found[done + skipped];
            done += skipped + 1;
        }
    }
}
