//! What differs between workgroups along one axis, and so must be done for each.
//!
//! A construct differs as a whole if they may take different ways through it. A variable differs if anything that differs
//! is stored in it. A plain read of a buffer at one address does not: if any of them wrote there, that would be a race.

use spirv::BuiltIn;

use crate::analysis::{built_in, built_in_read};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module, Scalar, Table};

/// Each round takes news once round the loops and through the variables.
const MAX_ROUNDS: usize = 16;

const MAX_SOURCES: usize = 64;

pub struct Dependence {
    /// The reads of the workgroup's place.
    pub sources: Vec<(Id, BuiltIn)>,
    differing: Table<bool>,
    has_news: bool,
}

impl Dependence {
    /// `None` if they may end at different places, or the shader does something that is not understood.
    pub fn new(m: &Module, axis: usize) -> Option<Dependence> {
        let (function, sources) = (m.functions[0], sources(m, axis)?);
        let hides_memory = |inst: Id| {
            let passes_pointer = m.op(inst) == Op::Select || m.rough_effect(inst).is_control();
            m.rough_effect(inst).is_unknown() || passes_pointer && m.args(inst).any(|arg| m.class_of(arg).is_some())
        };
        // No device promises that a workgroup can wait for another, but shaders count on it.
        let may_wait = |inst: Id| {
            let is_outside = m.op(inst) != Op::Load || m.is_buffer(m.arg(inst, 0)) && !m.is_plain_access(inst);
            let is_shared = m.class_of(m.arg(inst, 0)) == Some(spirv::StorageClass::Workgroup);
            m.uses(inst) > 0
                && m.op(inst) != Op::Variable
                && m.rough_effect(inst).contains(Effect::SEES_WRITES)
                && is_outside
                && !is_shared
        };
        if m.any_inside(function, &mut |inst| hides_memory(inst) || may_wait(inst)) {
            return None;
        }
        let mut found = Dependence { sources: sources.clone(), differing: m.table(), has_news: false };
        sources.into_iter().for_each(|(read, _)| found.mark(read));
        for _ in 0..MAX_ROUNDS {
            found.has_news = false;
            found.construct(m, function, false);
            if !found.has_news {
                return Some(found).filter(|found| !found.differs(function));
            }
        }
        None
    }

    pub fn differs(&self, id: Id) -> bool {
        self.differing[id]
    }

    fn mark(&mut self, id: Id) {
        self.has_news |= !std::mem::replace(&mut self.differing[id], true);
    }

    fn construct(&mut self, m: &Module, construct: Id, is_inside: bool) {
        if is_inside || matches!(m.op(construct), Op::If | Op::Switch) && self.differs(m.arg(construct, 0)) {
            self.mark(construct);
        }
        let is_inside = self.differs(construct);
        for &region in m.regions(construct) {
            self.params(m, region, is_inside);
            for inst in m.insts(region) {
                if m.op(inst).is_construct() {
                    self.construct(m, inst, is_inside)
                } else {
                    self.inst(m, inst, is_inside)
                }
            }
        }
        self.params(m, construct, is_inside);
    }

    fn params(&mut self, m: &Module, label: Id, is_inside: bool) {
        for &param in m.params(label) {
            if is_inside || m.sources(param).any(|source| self.differs(source)) {
                self.mark(param);
            }
        }
    }

    fn inst(&mut self, m: &Module, inst: Id, is_inside: bool) {
        let (op, effect) = (m.op(inst), m.rough_effect(inst));
        if effect.is_control() {
            if is_inside && op != Op::Unreachable || op.is_conditional_jump() && self.differs(m.arg(inst, 0)) {
                let target = m.target(inst).get().unwrap_or(m.functions[0]);
                self.mark(if m.op(target) == Op::Region { m.parent(target) } else { target });
            }
            return;
        }
        let is_barrier = matches!(op, Op::ControlBarrier | Op::MemoryBarrier);
        let is_write = effect.contains(Effect::WRITES) && !is_barrier;
        // A volatile read counts as a write, also of memory that cannot have copies.
        let is_own = |&pointer: &Id| m.is_own(pointer) || m.class_of(pointer) == Some(spirv::StorageClass::Workgroup);
        let writes_outside = is_write && !m.args(inst).next().is_some_and(|first| is_own(&first));
        if is_inside || writes_outside || m.args(inst).any(|arg| self.differs(arg)) {
            self.mark(inst);
            m.args(inst).filter(|arg| is_write && is_own(arg)).for_each(|pointer| self.mark(m.root(pointer)));
        }
    }
}

/// A vector of ids that is only taken apart is no source: its lane on the axis is.
fn sources(m: &Module, axis: usize) -> Option<Vec<(Id, BuiltIn)>> {
    let is_place = |kind| matches!(kind, BuiltIn::WorkgroupId | BuiltIn::GlobalInvocationId);
    let is_pointer = |id| m.class_of(id).is_some() && built_in(m, m.root(id)).is_some_and(is_place);
    let (mut extracts, mut sources) = (m.table::<u32>(), Vec::new());
    m.with_op(Op::CompositeExtract).for_each(|extract| extracts[m.arg(extract, 0)] += 1);
    let is_taken_apart = |load| extracts[load] == m.uses(load);
    for inst in m.find(|inst| !m.op(inst).is_access_chain()) {
        let Some((kind, lane)) = built_in_read(m, inst).filter(|read| is_place(read.0)) else {
            if m.args(inst).any(is_pointer) {
                return None;
            }
            continue;
        };
        m.shape_of(inst).filter(|shape| shape.scalar == Scalar::Int(32))?;
        let is_source = match lane {
            Some(lane) => lane == axis && (m.op(inst) == Op::Load || is_taken_apart(m.arg(inst, 0))),
            None => !is_taken_apart(inst),
        };
        sources.extend(is_source.then_some((inst, kind)));
    }
    (sources.len() <= MAX_SOURCES).then_some(sources)
}
