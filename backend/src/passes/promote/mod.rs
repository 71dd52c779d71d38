//! Turns local variables into values. Each construct that stores to one gets a parameter or a result for it.

mod describe;

use smallvec::SmallVec;

use crate::Level;
use crate::analysis::{Locals, Order};
use crate::grammar::Op;
use crate::ir::{Edit, Id, Ids, Lits, Module, Table, Ty};
use crate::pass::{Context, Pass};
use describe::Describer;

pub const PROMOTE: Pass = Pass::new("promote", promote).only_if(|m, _| Locals::may_be_static(m));

/// A variable that a construct stores to, and whether its value is needed after that.
type Stored = (Id, bool);

struct Promoter<'m> {
    m: &'m mut Module,
    promoted: Table<bool>,
    /// The value of each variable where the walk is; none if it is undefined.
    values: Table<Id>,
    /// For a construct, its place in `stored`, from one.
    lists: Table<u32>,
    stored: Vec<SmallVec<[Stored; 4]>>,
    /// The variables and access chains, to be removed at the end.
    spent: Vec<Id>,
    /// Whether a phi takes the name of its variable.
    keeps_names: bool,
    describer: Describer,
}

fn promote(m: &mut Module, cx: &mut Context) -> bool {
    let mut locals = Locals::empty(m);
    let order = Order::new(m, |inst, _| locals.add(m, inst));
    if locals.variables.is_empty() {
        return false;
    }
    let (promoted, values, lists) = (m.table(), m.table(), m.table());
    let keeps_names = cx.options.level != Level::Size;
    let mut promoter = Promoter {
        m,
        promoted,
        values,
        lists,
        stored: vec![SmallVec::new()],
        spent: Vec::with_capacity(64),
        keeps_names,
        describer: Describer::default(),
    };
    let mut changed = false;
    for &variable in &locals.variables {
        if let Some(accesses) = locals.accesses(promoter.m, variable) {
            changed |= promoter.plan(variable, &accesses, &order, cx.is_legalizing);
        }
    }
    if changed {
        for body in promoter.m.bodies() {
            promoter.describer = Describer::default();
            promoter.region(body);
        }
        promoter.spent.into_iter().for_each(|pointer| _ = m.remove(pointer));
    }
    changed
}

/// The literal indices from a variable to a pointer, and the computed index of a vector's lane that may follow them.
#[inline(always)]
fn part_path(m: &Module, pointer: Id) -> Option<(Lits, Id)> {
    if m.op(pointer) == Op::Variable { Some((Lits::new(), Id::NONE)) } else { chain_path(m, pointer) }
}

fn chain_path(m: &Module, pointer: Id) -> Option<(Lits, Id)> {
    let (path, mut ty, mut literals) = (m.path(pointer), m.pointee(m.root(pointer)), Lits::new());
    for index in path {
        match m.int(index) {
            Some(literal) if Some(literal) < m.length(ty) => literals.push(literal.try_into().ok()?),
            _ => return (m.op(ty) == Op::TypeVector).then_some((literals, index)),
        }
        ty = m.element(ty, literals[literals.len() - 1].into());
    }
    Some((literals, Id::NONE))
}

fn is_one_resource(m: &Module, ty: Ty) -> bool {
    m.is_resource_type(ty) && !m.is_aggregate(ty)
}

impl Promoter<'_> {
    /// Decides whether a variable is promoted, and notes it with the constructs that must carry it.
    fn plan(&mut self, variable: Id, accesses: &[Id], order: &Order, is_legalizing: bool) -> bool {
        let m = &*self.m;
        let is_chain = |access: &Id| m.op(*access).is_access_chain();
        if !accesses.iter().filter(|access| is_chain(access)).all(|&chain| part_path(m, chain).is_some()) {
            return false;
        }
        let uses = accesses.iter().copied().filter(|access| !is_chain(access));
        let first = uses.clone().min_by_key(|&access| order.start(access)).unwrap_or_default();
        let last = uses.clone().map(|access| order.start(access)).max().unwrap_or_default();
        // If a store to all of it dominates the other accesses, the variable need not live outside that region.
        let starts_defined =
            m.op(first) == Op::Store && m.arg(first, 0) == variable && last <= order.end(m.parent(first));
        let scope = m.parent(if starts_defined { first } else { variable });
        let stores = uses.filter(|&access| m.op(access) == Op::Store);
        if !m.can_merge(m.pointee(variable)) {
            let needs_no_phi =
                (starts_defined || first.is_none()) && stores.clone().all(|store| m.parent(store) == scope);
            // Code that is being legalized relies on its phis of handles and pointers folding away.
            if !(needs_no_phi || (is_legalizing && is_one_resource(m, m.pointee(variable)))) {
                return false;
            }
        }
        for store in stores {
            let around: Ids = m
                .ancestors(store)
                .take_while(|&outer| order.start(outer) > order.start(scope) && !self.carries(outer, variable))
                .collect();
            let outside = around.last().map_or(Id::NONE, |&outermost| m.parent(m.parent(outermost)));
            let mut repeats =
                self.carries(outside, variable) && (m.op(outside) == Op::Loop || self.is_needed_after(outside));
            for &construct in around.iter().rev() {
                if self.lists[construct] == 0 {
                    self.lists[construct] = self.stored.len() as u32;
                    self.stored.push(SmallVec::new());
                }
                self.stored[self.lists[construct] as usize].push((variable, repeats || last > order.end(construct)));
                repeats |= m.op(construct) == Op::Loop;
            }
        }
        self.promoted[variable] = true;
        true
    }

    fn list(&self, construct: Id) -> &[Stored] {
        &self.stored[self.lists[construct] as usize]
    }

    /// Whether the variable that is being planned is noted with a construct.
    fn carries(&self, construct: Id, variable: Id) -> bool {
        self.list(construct).last().is_some_and(|&(latest, _)| latest == variable)
    }

    fn is_needed_after(&self, construct: Id) -> bool {
        self.list(construct).last().is_some_and(|&(_, needed)| needed)
    }

    #[inline(always)]
    fn assign(&mut self, variable: Id, value: Id) {
        self.values[variable] = value;
        if self.m.describes_variables() {
            self.describer.note_assignment(self.m, variable, value);
        }
    }

    fn value(&mut self, variable: Id) -> Id {
        match self.values[variable].get() {
            Some(value) => self.m.resolve(value),
            None => self.m.undef(self.m.pointee(variable)),
        }
    }

    fn region(&mut self, region: Id) {
        let mut inst = self.m.first(region);
        while inst.is_some() {
            let (op, next) = (self.m.op(inst), self.m.next(inst));
            if op != Op::Loop {
                self.describer.describe(self.m, inst, &self.values);
            }
            match op {
                Op::Variable if self.promoted[inst] => {
                    self.assign(inst, self.m.arg(inst, 0));
                    self.spent.push(inst);
                }
                Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain => {
                    let variable = self.m.root(self.m.arg(inst, 0));
                    match op {
                        _ if !self.promoted[variable] => {}
                        Op::Load => self.load(inst, variable),
                        Op::Store => self.store(inst, variable),
                        _ => self.spent.push(inst),
                    }
                }
                _ if op.is_construct() => self.construct(inst),
                _ if self.m.target(inst).is_some() => self.pass_values(inst),
                _ => {}
            }
            inst = next;
        }
    }

    fn pass_values(&mut self, edge: Id) {
        let target = self.m.target(edge);
        let is_start = self.m.op(target) == Op::Region;
        let construct = if is_start { self.m.parent(target) } else { target };
        if is_start && !self.is_join(target) {
            return;
        }
        for index in 0..self.list(construct).len() {
            let (variable, is_needed) = self.list(construct)[index];
            if is_start || is_needed {
                let value = self.value(variable);
                self.m.push_arg(edge, value);
            }
        }
    }

    /// Whether a region is the start of a loop, or a case that another falls into.
    fn is_join(&self, region: Id) -> bool {
        let (m, construct) = (&*self.m, self.m.parent(region));
        m.op(construct) == Op::Loop || m.edges(region).any(|edge| m.parent(edge) != m.body(construct))
    }

    fn add_param(&mut self, label: Id, variable: Id) {
        let m = &mut *self.m;
        let param = m.add_param(label, m.pointee(variable));
        m.inherit(param, variable, Edit::Copy);
        if self.keeps_names {
            m[param].name = m[variable].name;
        }
        self.assign(variable, param);
    }

    fn construct(&mut self, construct: Id) {
        let list: SmallVec<[Stored; 4]> = self.list(construct).into();
        let before: Ids = list.iter().map(|&(variable, _)| self.values[variable]).collect();
        if self.m.op(construct) == Op::Loop {
            self.pass_values(construct);
        }
        for region in self.m.region_list(construct) {
            let is_join = !list.is_empty() && self.is_join(region);
            for (&(variable, _), &value) in list.iter().zip(&before) {
                if is_join { self.add_param(region, variable) } else { self.assign(variable, value) }
            }
            // What passes make for a loop takes its location, so that may not say what holds only before it.
            if self.m.op(construct) == Op::Loop {
                self.describer.describe(self.m, construct, &self.values);
            }
            self.region(region);
        }
        for (variable, is_needed) in list {
            if is_needed { self.add_param(construct, variable) } else { self.assign(variable, Id::NONE) }
        }
    }

    /// The part of `whole` at a path, read before `at`.
    fn part(&mut self, at: Id, whole: Id, path: &[u32]) -> Id {
        if path.is_empty() {
            return whole;
        }
        let ty = self.m.part_type(self.m.ty(whole), path);
        self.m.before(at).with_lits(Op::CompositeExtract, ty, &[whole], path)
    }

    fn load(&mut self, load: Id, variable: Id) {
        let (path, lane) = part_path(self.m, self.m.arg(load, 0)).unwrap_or_default();
        let whole = self.value(variable);
        let mut value = self.part(load, whole, &path);
        let m = &mut *self.m;
        if lane.is_some() {
            let ty = m.ty(load);
            value = m.before(load).op(Op::VectorExtractDynamic, ty, &[value, lane]);
        }
        m.replace_alone(load, value);
    }

    fn store(&mut self, store: Id, variable: Id) {
        let (path, lane) = part_path(self.m, self.m.arg(store, 0)).unwrap_or_default();
        let mut value = self.m.arg(store, 1);
        if lane.is_some() {
            let whole = self.value(variable);
            let vector = self.part(store, whole, &path);
            let ty = self.m.ty(vector);
            value = self.m.before(store).op(Op::VectorInsertDynamic, ty, &[vector, value, lane]);
        }
        if !path.is_empty() {
            let (whole, ty) = (self.value(variable), self.m.pointee(variable));
            value = self.m.before(store).with_lits(Op::CompositeInsert, ty, &[value, whole], &path);
        }
        self.assign(variable, value);
        self.m.remove(store);
    }
}
