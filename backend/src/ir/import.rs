//! Cutting a large module down for one set of specialization constants, in time that grows with what is left.
//!
//! A variant starts as a copy of the globals alone. Once its constants are fixed, it imports the code that they let run.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Id, Ids, Module, Node, Ty, reshape};
use crate::grammar::Op;

impl Module {
    /// The module without its functions. It ends with the last node that something outside functions names.
    pub fn without_functions(&self) -> Module {
        let mut m = self.clone();
        std::mem::take(&mut m.functions).into_iter().for_each(|function| m.erase(function, &mut |_| ()));
        // What was made for a function can be made again. Debug information names nodes anywhere.
        let is_remade = |id: &Id| {
            self.interned.find(self.value_hash(*id), |known| known == *id).is_some() && self.is_remakable(*id)
        };
        let named = self.directives.iter().flat_map(|directive| &directive.ids);
        let last = self.globals.iter().filter(|&id| !is_remade(id)).chain(named).max().copied().unwrap_or_default();
        let first_body = self.functions.first().map_or(self.node_count(), |&function| self.body(function).index());
        let count = if self.debug.set.is_some() { self.node_count() } else { first_body.max(last.index() + 1) };
        m.truncate(count);
        m.facts.resize(count);
        m.labels.truncate(1);
        m.constructs.clear();
        m.globals.retain(|global| global.index() < count);
        m.interned.retain(|global| global.index() < count);
        for id in m.nodes_since(0) {
            if m.is_removed(id) {
                m[id] = Node::default();
            }
            if !self.is_global(self.resolve(id)) || self.resolve(id).index() >= count {
                m.forward[id.index()] = Id::NONE;
            }
        }
        m
    }

    fn is_remakable(&self, global: Id) -> bool {
        self.is_constant(global) || self.op(global) == Op::Undef || self.shape(Ty::from_node(global)).is_some()
    }

    /// Copies in what can run of the functions of `source`. This module was made from it by
    /// [`Module::without_functions`], which left `kept` nodes; those after them are its own.
    pub fn import_functions(&mut self, source: &Module, kept: usize) {
        let mut importer = Importer { m: self, source, kept, copies: FxHashMap::default(), work: Vec::new() };
        let exported = source.functions.iter().copied().filter(|&function| source.is_linked(function));
        source.entry_points().chain(exported).for_each(|function| _ = importer.value(function));
        while let Some(function) = importer.work.pop() {
            importer.regions(function);
        }
        let copies = importer.copies;
        self.functions = source.functions.iter().filter_map(|function| copies.get(function).copied()).collect();
    }
}

struct Importer<'m> {
    m: &'m mut Module,
    source: &'m Module,
    /// Below this, a node has the same id in both modules.
    kept: usize,
    copies: FxHashMap<Id, Id>,
    /// The functions whose bodies are yet to be copied.
    work: Vec<Id>,
}

impl Importer<'_> {
    fn value(&mut self, id: Id) -> Id {
        let source = self.source;
        if id.index() < self.kept && source.is_global(id) && source.op(id) != Op::Function {
            return id;
        }
        if let Some(&copy) = self.copies.get(&id) {
            return copy;
        }
        if source.op(id) == Op::Function {
            self.work.push(id);
            return self.node(id);
        }
        let (ty, args) = (self.ty(id), self.args(id));
        self.m.intern(source.op(id), ty, &args, source.lits(id))
    }

    fn ty(&mut self, id: Id) -> Ty {
        Ty::from_node(self.value(self.source.ty(id).node()))
    }

    fn args(&mut self, id: Id) -> Ids {
        let mut args = self.source.arg_list(id);
        args.iter_mut().for_each(|arg| *arg = self.value(*arg));
        args
    }

    fn node(&mut self, id: Id) -> Id {
        let (source, copy) = (self.source, if id.index() < self.kept { id } else { self.m.add_blank() });
        let (ty, args) = (self.ty(id), self.args(id));
        let args = self.m.ids.add(&args);
        self.m.define(copy, source.op(id), ty, args, source[id].lits);
        self.m[copy].set_marks(source[id].marks());
        self.copies.insert(id, copy);
        copy
    }

    fn params(&mut self, label: Id, copy: Id) {
        self.copies.insert(label, copy);
        for &param in self.source.params(label) {
            let param = self.node(param);
            self.m.adopt_param(copy, param);
        }
    }

    fn regions(&mut self, construct: Id) {
        let (source, copy) = (self.source, self.copies[&construct]);
        self.params(construct, copy);
        for &region in source.regions(construct) {
            let new = self.m.add_region(copy);
            self.params(region, new);
        }
        let condition = self.m.bits(self.m.arg(copy, 0)).filter(|_| source.op(construct) == Op::If);
        for (&region, index) in source.regions(construct).iter().zip(0..) {
            match condition {
                Some(bits) if bits == index => self.m.append_unreachable(self.copies[&region]),
                _ => self.region(region),
            }
        }
    }

    fn region(&mut self, region: Id) {
        let (source, to) = (self.source, self.copies[&region]);
        for inst in source.insts(region) {
            let copy = self.node(inst);
            self.m.append(to, copy);
            if source.op(inst).is_construct() {
                self.regions(inst);
                if !self.m.is_reached(copy) {
                    reshape::cut_after(self.m, copy);
                    return;
                }
            } else if let Some(target) = source.target(inst).get() {
                self.m.connect(copy, self.copies[&target]);
            }
        }
    }
}
