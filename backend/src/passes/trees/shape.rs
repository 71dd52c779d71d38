//! Recognises the loop of a reduction tree.

use smallvec::SmallVec;
use spirv::StorageClass;

use crate::analysis::{Linear, Uniformity, cost, is_bare_access, is_own_index, is_workgroup_barrier, trips};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

/// The most instructions in such a loop.
const MAX_SIZE: usize = 64;
/// No workgroup is wider than two to this power.
const MAX_STEPS: u32 = 11;

pub struct Load {
    pub inst: Id,
    /// Its place in [`Tree::results`].
    pub array: usize,
    /// Whether it reads at `id + s`, rather than at `id`.
    pub is_higher: bool,
}

pub struct Tree {
    pub construct: Id,
    /// How many elements it reduces.
    pub width: u32,
    /// What one step costs.
    pub cost: u32,
    /// The control and memory barriers of one step.
    pub barriers: Ids,
    pub loads: SmallVec<[Load; 4]>,
    /// Each array, and what a step stores in it.
    pub results: SmallVec<[(Id, Id); 2]>,
}

/// The loop's parameter, and the workgroup that it runs in.
#[derive(Clone, Copy)]
struct Distance {
    param: Id,
    width: u32,
    size: [u64; 3],
}

impl Tree {
    pub fn of(m: &Module, construct: Id, size: [u64; 3]) -> Option<Tree> {
        m.size_within(construct, MAX_SIZE)?;
        let (distance, exit) = halving(m, construct, size)?;
        let (body, mut barriers, mut step) = (m.body(construct), Ids::new(), None);
        for inst in m.insts(body).filter(|&inst| inst != exit && inst != m.terminator(body)) {
            match m.op(inst) {
                Op::ControlBarrier if !is_workgroup_barrier(m, inst) => return None,
                Op::ControlBarrier | Op::MemoryBarrier => barriers.push(inst),
                Op::If if step.is_none() && m.insts_from(exit).any(|later| later == inst) => step = Some(inst),
                _ if m.effect(inst).is_repeatable() => {}
                _ => return None,
            }
        }
        let ([arm, other], condition) = (m.arms(step?), m.arg(step?, 0));
        let (id, bound) = match m.op(condition) {
            Op::ULessThan | Op::SLessThan => (m.arg(condition, 0), m.arg(condition, 1)),
            Op::UGreaterThan | Op::SGreaterThan => (m.arg(condition, 1), m.arg(condition, 0)),
            _ => return None,
        };
        let is_guarded = is_own_index(m, id, size) && Linear::of(m, bound) == Linear::of(m, distance.param);
        let is_plain = m.is_bare(other) && m.falls_through(arm) && m.falls_through(other);
        if !is_guarded || !is_plain || !barriers.iter().any(|&inst| m.op(inst) == Op::ControlBarrier) {
            return None;
        }
        let (loads, results) = Default::default();
        let cost = m.insts(arm).map(|inst| cost(m, inst)).sum();
        let mut tree = Tree { construct, width: distance.width, cost, barriers, loads, results };
        tree.read_step(m, arm, distance)?;
        tree.is_function_of_loads(m).then_some(tree)
    }

    fn read_step(&mut self, m: &Module, arm: Id, distance: Distance) -> Option<()> {
        let mut loads = SmallVec::<[_; 4]>::new();
        for inst in m.insts(arm).filter(|&inst| inst != m.terminator(arm) && !m.effect(inst).is_repeatable()) {
            let (array, is_higher) = distance.element(m, inst)?;
            // After its store, an element has another value.
            let is_stored = self.results.iter().any(|&(other, _)| other == array);
            match m.op(inst) {
                Op::Load if !is_stored => loads.push((inst, array, is_higher)),
                Op::Store if !is_stored && !is_higher => self.results.push((array, m.arg(inst, 1))),
                _ => return None,
            }
        }
        for (inst, variable, is_higher) in loads {
            let array = self.results.iter().position(|&(array, _)| array == variable)?;
            self.loads.push(Load { inst, array, is_higher });
        }
        // Both halves of each array are read here, so the original must read them too.
        let reads = |array, side| self.loads.iter().any(|load| (load.array, load.is_higher) == (array, side));
        let reads_all = (0..self.results.len()).all(|array| reads(array, false) && reads(array, true));
        (reads_all && !self.results.is_empty()).then_some(())
    }

    /// Whether any invocation may compute a step, also on elements that would not have met.
    fn is_function_of_loads(&self, m: &Module) -> bool {
        let (body, mut uniformity, mut seen) = (m.body(self.construct), Uniformity::default(), Ids::new());
        let mut work: Ids = self.results.iter().map(|&(_, value)| value).collect();
        while let Some(value) = work.pop() {
            match m.contains(body, value) {
                _ if seen.contains(&value) || self.loads.iter().any(|load| load.inst == value) => {}
                true if m.op(value) != Op::Param && m.effect(value).is_speculatable() => work.extend(m.args(value)),
                false if uniformity.holds(m, value) => {}
                _ => return false,
            }
            seen.push(value);
        }
        true
    }
}

/// The only parameter of a loop that goes through the powers of two down to one, and the test that ends it then.
fn halving(m: &Module, construct: Id, size: [u64; 3]) -> Option<(Distance, Id)> {
    let (&[param], []) = (m.params(m.body(construct)), m.params(construct)) else { return None };
    let (first, next) = (m.int(m.arg(construct, 0))?, m.edge_arg(m.back_edge(construct)?, 0));
    let halves = match m.op(next) {
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => m.int(m.arg(next, 1)) == Some(1),
        Op::UDiv | Op::SDiv => m.int(m.arg(next, 1)) == Some(2),
        _ => false,
    };
    let fits = first.is_power_of_two() && first <= size.into_iter().fold(1, u64::saturating_mul);
    let trips = (halves && fits && m.arg(next, 0) == param).then(|| trips(m, construct, MAX_STEPS))??;
    let ends = trips.is_exact && trips.repeats == first.ilog2() + 1 && m.target(trips.exit.inst) == construct;
    ends.then(|| (Distance { param, width: 2 * first as u32, size }, trips.exit.inst))
}

impl Distance {
    /// The array of which an instruction accesses the element at `id` or `id + s`, and whether it is the latter.
    fn element(self, m: &Module, access: Id) -> Option<(Id, bool)> {
        let pointer = is_bare_access(m, access).then(|| m.arg(access, 0))?;
        let (array, &[mut index]) = (m.root(pointer), &m.path(pointer)[..]) else { return None };
        // Front ends for the web clamp each index.
        if m.op(index) == Op::UMin && m.int(m.arg(index, 1)) >= Some(u64::from(self.width) - 1) {
            index = m.arg(index, 0);
        }
        let mut sum = Linear::of(m, index);
        let is_higher = sum.terms.contains(&(self.param, 1));
        sum.terms.retain(|term| *term != (self.param, 1));
        let fits = matches!(sum.terms[..], [(id, 1)] if is_own_index(m, id, self.size) && sum.constant == 0)
            && m.op(array) == Op::Variable
            && m.class_of(array) == Some(StorageClass::Workgroup)
            && !m.is_decorated(array)
            && m.op(m.pointee(array)) == Op::TypeArray
            && m.length(m.pointee(array)) >= Some(self.width.into())
            && m.shape(m.pointee(pointer))?.scalar.width() == 32;
        fits.then_some((array, is_higher))
    }
}
