//! Has one workgroup do the work of several along one axis, in step, so that what they have in common is done once.
//!
//! ```text
//! loop { b = B[k]; sum += A[group][k] * b }    =>    if group >= n / 2 { return }
//!                                                    loop { b = B[k]; sum += A[group][k] * b; sum' += A[group + n / 2][k] * b }
//! ```
//!
//! Workgroups may run in any interleaving, so this is one of them. The others end at once, and the dispatch stays as it is.

mod dependence;

use spirv::{BuiltIn, StorageClass};

use crate::analysis::{is_lone_compute, workgroup_bytes, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Cloner, Edit, Id, Ids, Module, Ty};
use crate::pass::{Context, Pass};
use dependence::Dependence;

pub const COARSEN: Pass = Pass::new("coarsen", coarsen).only_if(|m, _| m.groups.is_some());

/// The most instructions that the copies may add up to, and the most copies.
const MAX_SIZE: usize = 1 << 14;
const MAX_FACTOR: u32 = 16;

fn coarsen(m: &mut Module, cx: &mut Context) -> bool {
    let factors = [cx.target.coarsen_x, cx.target.coarsen_y, cx.target.coarsen_z];
    // The ids of a second axis would no longer be plain reads.
    (0..3).any(|axis| along(m, cx, axis, factors[axis].min(MAX_FACTOR)).is_some())
}

fn along(m: &mut Module, cx: &mut Context, axis: usize, factor: u32) -> Option<()> {
    let (count, size) = (m.groups?[axis], workgroup_size(m)?[axis]);
    if factor < 2 || count % factor != 0 || !is_lone_compute(m) {
        return None;
    }
    m.size_within(m.functions[0], MAX_SIZE / factor as usize)?;
    let dependence = Dependence::new(m, axis)?;
    let variables: Vec<_> = m.globals.iter().copied().filter(|&global| dependence.differs(global)).collect();
    let is_shared = |&variable: &Id| m.class_of(variable) == Some(StorageClass::Workgroup);
    if variables.iter().any(|&variable| m.arg_count(variable) > 0 || m.is_decorated(variable))
        || variables.iter().any(is_shared)
            && workgroup_bytes(m)?.saturating_mul(factor.into()) > cx.target.workgroup_bytes.into()
    {
        return None;
    }
    let mut copies: Vec<Cloner> = (1..factor).map(|_| Cloner::default()).collect();
    for (copy, &variable) in (0..copies.len()).flat_map(|copy| variables.iter().map(move |variable| (copy, variable))) {
        let own = m.declare_beside(variable, m.pointee(variable).node());
        copies[copy].map(variable, own);
    }
    let (body, stride) = (m.body(m.functions[0]), count / factor);
    let mut jammer = Jammer { m, dependence: &dependence, copies };
    for &(read, kind) in &dependence.sources {
        jammer.shift(read, axis, u64::from(stride) * if kind == BuiltIn::WorkgroupId { 1 } else { size });
    }
    jammer.region(body);
    end_the_others(m, body, axis, stride);
    cx.did(m, m.first(body), format_args!("each workgroup does the work of {factor}"));
    Some(())
}

fn end_the_others(m: &mut Module, body: Id, axis: usize, count: u32) {
    let (uint, count, first) = (m.uint_type(), m.uint(count), m.first(body));
    let triple = m.vector_type(uint, 3);
    let (variable, mut build) = (m.built_in_variable(BuiltIn::WorkgroupId, triple), m.before(first));
    let id = build.load(variable);
    let own = build.extract(id, axis as u32);
    let is_spare = build.compare(Op::UGreaterThanEqual, own, count);
    let (branch, [spare, needed]) = build.branch(is_spare);
    let leave = m.create(Op::Return, Ty::NONE, &[], &[]);
    m.append(spare, leave);
    m.append_jump(needed, branch, &[]);
}

struct Jammer<'a> {
    m: &'a mut Module,
    dependence: &'a Dependence,
    /// For each further workgroup, what stands for the first one's values.
    copies: Vec<Cloner>,
}

impl Jammer<'_> {
    /// Gives each copy its own id, before any construct that is copied whole.
    fn shift(&mut self, read: Id, axis: usize, step: u64) {
        let (body, mut part) = (self.m.body(self.m.functions[0]), read);
        while !self.m.is_global(part) {
            self.m.move_to_start(body, part);
            self.m.note_move(part);
            part = self.m.arg(part, 0);
        }
        let (ty, at) = (self.m.ty(read), self.m.next(read));
        for (number, copy) in (1..).zip(&mut self.copies) {
            let lanes = [0, 1, 2].map(|lane| if lane == axis { number * step } else { 0 });
            let offset =
                self.m.constant_lanes(ty, if self.m.scalar(ty).is_some() { &lanes[axis..=axis] } else { &lanes });
            copy.map(read, self.m.before(at).binary(Op::IAdd, read, offset));
        }
    }

    fn region(&mut self, region: Id) {
        for inst in self.m.insts(region).collect::<Vec<_>>() {
            match self.m.target(inst).get() {
                _ if self.dependence.sources.iter().any(|source| source.0 == inst) => {}
                _ if self.dependence.differs(inst) => {
                    let at = self.m.next(inst);
                    self.copies.iter_mut().for_each(|copy| _ = copy.copy_before(self.m, at, inst));
                }
                _ if self.m.op(inst).is_construct() => {
                    let regions = self.m.region_list(inst);
                    regions.iter().chain([&inst]).for_each(|&label| self.add_params(label));
                    if self.m.op(inst) == Op::Loop {
                        self.add_args(inst, regions[0]);
                    }
                    regions.into_iter().for_each(|inner| self.region(inner));
                }
                Some(target) => self.add_args(inst, target),
                None => {}
            }
        }
    }

    fn differing(&self, label: Id) -> Ids {
        self.m.params(label).iter().copied().filter(|&param| self.dependence.differs(param)).collect()
    }

    fn add_params(&mut self, label: Id) {
        for param in self.differing(label) {
            self.copies.iter_mut().for_each(|copy| copy.map(param, self.m.add_param_for(label, param, Edit::Replace)));
        }
    }

    fn add_args(&mut self, edge: Id, label: Id) {
        for param in self.differing(label) {
            let value = self.m.edge_arg(edge, self.m.param_index(param));
            self.copies.iter().for_each(|copy| self.m.push_arg(edge, copy.get(value)));
        }
    }
}
