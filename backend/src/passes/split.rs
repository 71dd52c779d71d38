//! Splits a local struct, array or matrix that is indexed only by constants into one variable for each part.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::analysis::Locals;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Id, Ids, Module};
use crate::pass::{Context, Pass};

pub const SPLIT: Pass = Pass::new("split", split).only_if(|m, _| Locals::may_be_static(m));

/// An aggregate with more parts is split only if it is never read or written whole.
const MAX_PARTS: u64 = 256;
/// How many parts of whole reads and writes may be made for each instruction that the module has.
const GROWTH: usize = 16;

struct Splitter<'m> {
    m: &'m mut Module,
    locals: Locals,
    budget: usize,
}

fn split(m: &mut Module, _: &mut Context) -> bool {
    let mut changed = expand_copies(m);
    let mut splitter = Splitter { locals: Locals::aggregates(m), budget: GROWTH * m.size() + (1 << 14), m };
    while let Some(variable) = splitter.locals.variables.pop() {
        if splitter.pays(variable) {
            splitter.split(variable);
            changed = true;
        }
    }
    changed
}

/// Writes a copy between pointers as a load and a store, which every pass understands.
fn expand_copies(m: &mut Module) -> bool {
    let is_typed = |copy| m.pointee(m.arg(copy, 0)).is_some() && m.pointee(m.arg(copy, 0)) == m.pointee(m.arg(copy, 1));
    let is_local = |copy| m.args(copy).any(|pointer| m.class_of(pointer) == Some(StorageClass::Function));
    let mut copies = m.find_ops(&[Op::CopyMemory]);
    copies.retain(|&inst| m.lits(inst).is_empty() && is_typed(inst) && is_local(inst));
    for &copy in &copies {
        let (to, from) = (m.arg(copy, 0), m.arg(copy, 1));
        let value = m.before(copy).load(from);
        m.before(copy).store(to, value);
        m.remove(copy);
    }
    !copies.is_empty()
}

impl Splitter<'_> {
    fn pays(&mut self, variable: Id) -> bool {
        let m = &*self.m;
        let ty = m.pointee(variable);
        let Some(length) = m
            .length(ty)
            .filter(|_| m.is_aggregate(ty) && !m[variable].flags.intersects(Flags::VOLATILE | Flags::NON_WRITABLE))
        else {
            return false;
        };
        if !self.locals.is_only_accessed(m, variable) {
            return false;
        }
        let (mut chains, mut wholes) = (0, m.args(variable).len());
        for user in self.locals.users(variable) {
            match m.op(user) {
                Op::Load | Op::Store if m.lits(user).is_empty() => wholes += 1,
                op if op.is_access_chain() && m.int(m.arg(user, 1)).is_some() => chains += 1,
                _ => return false,
            }
        }
        // One that is only copied whole is promoted whole, unless it holds what no phi may.
        let made = wholes * length.min(MAX_PARTS + 1) as usize;
        let pays = (chains > 0 || !m.can_merge(ty)) && (wholes == 0 || length <= MAX_PARTS) && made <= self.budget;
        let initializer = m.arg(variable, 0);
        let has_parts = initializer.is_none()
            || m.op(initializer) == Op::ConstantComposite
            || (m.is_constant(initializer) && m.can_merge(ty));
        self.budget -= if pays { made } else { 0 };
        pays && has_parts
    }

    fn split(&mut self, variable: Id) {
        let ty = self.m.pointee(variable);
        let length = self.m.length(ty).unwrap_or_default();
        let mut parts = FxHashMap::default();
        let mut part =
            |this: &mut Self, index: u64| *parts.entry(index.min(length)).or_insert_with(|| this.part(variable, index));
        for user in self.locals.users(variable).collect::<Ids>() {
            match self.m.op(user) {
                Op::Load => {
                    let mut values = Ids::new();
                    for index in 0..length {
                        let part = part(self, index);
                        values.push(self.m.before(user).load(part));
                        self.locals.add_user(part, self.m.prev(user));
                    }
                    self.m.note_edit(user, Edit::Copy);
                    self.m.set_args(user, &values);
                    self.m.set_op(user, Op::CompositeConstruct);
                }
                Op::Store => {
                    for index in 0..length {
                        let (part, whole) = (part(self, index), self.m.arg(user, 1));
                        let value = self.m.before(user).extract(whole, index as u32);
                        let store = self.m.before(user).store(part, value);
                        self.locals.add_user(part, store);
                    }
                    self.m.remove(user);
                }
                _ => {
                    let part = part(self, self.m.int(self.m.arg(user, 1)).unwrap_or_default());
                    self.shorten(user, part);
                }
            }
        }
        self.m.remove(variable);
    }

    /// A variable for one part. An index past the end, which only code that never runs can have, gets a spare one.
    fn part(&mut self, variable: Id, index: u64) -> Id {
        let m = &mut *self.m;
        let part = m.local_variable(variable, m.element(m.pointee(variable), index));
        m.inherit_part(part, variable, index);
        m[part].name = m[variable].name;
        m.declare_part(part, variable, index as u32);
        let initializer = m.arg(variable, 0).get().and_then(|whole| m.constant_part(whole, index.try_into().ok()?));
        m.set_args(part, initializer.as_slice());
        self.locals.variables.push(part);
        part
    }

    /// Makes an access chain start from the part that its first index selects.
    fn shorten(&mut self, chain: Id, part: Id) {
        let rest: Ids = std::iter::once(part).chain(self.m.args(chain).skip(2)).collect();
        if rest.len() > 1 {
            self.m.set_args(chain, &rest);
            self.locals.add_user(part, chain);
            return;
        }
        self.locals.users(chain).collect::<Ids>().into_iter().for_each(|user| self.locals.add_user(part, user));
        self.m.replace_uses(chain, part);
        self.m.remove(chain);
    }
}
