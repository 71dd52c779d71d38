//! One function's tree as basic blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::StorageClass;

use super::values::Shown;
use super::{Words, Writer};
use crate::Error;
use crate::grammar::Op;
use crate::ir::{DebugOp, Flags, Id, Ids, Loc, Module};

/// How deep SPIR-V lets constructs nest.
const MAX_DEPTH: usize = 1023;

struct Emitter<'a, 'm> {
    w: &'a mut Writer<'m>,
    m: &'m Module,
    /// The label of the open block.
    block: u32,
    loc: Loc,
    /// The block that each edge left from, and the ids that it passed.
    edges: FxHashMap<Id, (u32, Words)>,
    /// What a debugger shows here, and at the labels that edges have gone to.
    shown: Shown,
    shown_at: FxHashMap<Id, Shown>,
    /// The handles that the open block has made.
    handles: FxHashMap<Id, u32>,
    /// The operands of the OpLoopMerge that the open block has yet to end with.
    loop_merge: Option<Words>,
    /// The constructs around the open block.
    open: Vec<Id>,
    depth: usize,
}

pub(super) fn write_function(w: &mut Writer, function: Id, has_variables: bool) {
    let m = w.m;
    let (loc, edges, handles, shown, shown_at, open) = Default::default();
    let mut e = Emitter { w, m, block: 0, loc, edges, shown, shown_at, handles, loop_merge: None, open, depth: 0 };
    let body = m.body(function);
    if m[function].loc != Loc::default() {
        e.w.change_line(Loc::default(), m[function].loc);
    }
    e.define(function);
    for &param in m.params(body) {
        let words = [e.w.id(m.ty(param)), e.w.id(param)];
        e.w.raw(Op::FunctionParameter, &words);
        e.w.annotate(param, words[1]);
    }
    if m.is_imported(function) {
        return e.w.raw(Op::FunctionEnd, &[]);
    }
    let entry = e.w.fresh();
    e.start(entry);
    // A line holds until the end of a block.
    e.loc = m[function].loc;
    let variables = if has_variables { m.find_inside(function, |inst| is_variable(m.op(inst))) } else { Vec::new() };
    variables.iter().for_each(|&variable| _ = e.define(variable));
    if let Some(&definition) = m.debug.definitions.get(&function) {
        e.w.debug_instruction(DebugOp::DebugFunctionDefinition, &[definition, function]);
    }
    if m.describes_variables() {
        e.declare(m.params(body).iter().chain(&variables).copied());
    }
    e.region(body);
    e.w.raw(Op::FunctionEnd, &[]);
}

fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

impl Emitter<'_, '_> {
    fn start(&mut self, label: u32) {
        self.w.raw(Op::Label, &[label]);
        (self.block, self.loc) = (label, Loc::default());
        self.handles.clear();
    }

    /// Says which source variables lie in memory. No scope is open before or after.
    fn declare(&mut self, pointers: impl Iterator<Item = Id>) {
        let (m, mut open) = (self.m, None);
        for (pointer, piece) in pointers.flat_map(|pointer| m.declared_in(pointer).map(move |piece| (pointer, piece))) {
            let (description, id) = (m.description(piece), self.w.id(pointer));
            if open.replace(m.home(description)) != open {
                self.w.debug_instruction(DebugOp::DebugScope, &m.home(description));
            }
            self.w.describe(DebugOp::DebugDeclare, description, id);
        }
        open.into_iter().for_each(|_| self.w.debug_instruction(DebugOp::DebugNoScope, &[]));
    }

    #[inline(always)]
    fn locate(&mut self, loc: Loc) {
        if loc != self.loc && loc != Loc::default() {
            self.w.change_location(self.loc, loc);
            self.loc = loc;
            if self.m.describes_variables() {
                self.w.show(&mut self.shown, self.m.location(loc));
            }
        }
    }

    /// Notes that control goes from here to a label.
    fn pass_shown(&mut self, label: Id) {
        if self.m.describes_variables() {
            self.shown_at.entry(label).and_modify(|met| met.meet(&self.shown)).or_insert_with(|| self.shown.clone());
        }
    }

    /// Whether a value is an image or a sampler that has to be made in the block that uses it.
    #[inline(always)]
    fn is_handle(&self, value: Id) -> bool {
        let m = self.m;
        match m.op(value) {
            Op::SampledImage => true,
            Op::Load => {
                m.is_handle_type(m.ty(value)) && m.class_of(m.arg(value, 0)) == Some(StorageClass::UniformConstant)
            }
            Op::Image | Op::CopyObject => m.is_handle_type(m.ty(value)),
            _ => false,
        }
    }

    #[inline]
    fn value(&mut self, value: Id) -> u32 {
        match self.w.ids[value] {
            0 => self.unnumbered(value),
            known => known,
        }
    }

    /// A handle is never left with a number, as that holds only in one block.
    #[inline(never)]
    fn unnumbered(&mut self, value: Id) -> u32 {
        if !self.is_handle(value) {
            return self.w.id(value);
        }
        self.handles.get(&value).copied().unwrap_or_else(|| {
            let id = self.define(value);
            self.w.ids[value] = 0;
            self.handles.insert(value, id);
            id
        })
    }

    fn values(&mut self, inst: Id) -> Words {
        let m = self.m;
        m.args(inst).map(|arg| self.value(arg)).collect()
    }

    #[inline(never)]
    fn define(&mut self, inst: Id) -> u32 {
        self.define_inline(inst, self.m.op(inst))
    }

    #[inline(always)]
    fn define_inline(&mut self, inst: Id, op: Op) -> u32 {
        let (m, ty) = (self.m, self.m.ty(inst));
        let mut start = self.w.out.len();
        let head = if op.glsl_number().is_some() { 5 } else { 1 + 2 * usize::from(ty.is_some()) };
        self.w.leave_room(head);
        for &arg in m.stored_args(inst) {
            let id = match self.w.ids[arg] {
                0 => self.first_operand(arg, &mut start),
                known => known,
            };
            self.w.out.push(id);
        }
        let id = if ty.is_some() { self.w.number(inst) } else { 0 };
        self.w.complete(start, head, inst, op, id);
        if ty.is_some() {
            self.w.annotate(inst, id);
        }
        id
    }

    /// The id of an operand that has none as it is stored. A handle is made before the instruction begun at `start`.
    #[inline(never)]
    fn first_operand(&mut self, arg: Id, start: &mut usize) -> u32 {
        let value = self.m.resolve(arg);
        if !self.is_handle(value) {
            return self.w.number(value);
        }
        let begun: Words = self.w.out.drain(*start..).collect();
        let id = self.unnumbered(value);
        *start = self.w.out.len();
        self.w.out.extend(begun);
        id
    }

    /// Ends the open block with a branch, after the OpLoopMerge if it is a loop's header.
    fn branch(&mut self, op: Op, words: &[u32]) {
        if let Some(merge) = self.loop_merge.take() {
            self.w.raw(Op::LoopMerge, &merge);
        }
        self.w.raw(op, words);
    }

    /// Moves on to a new block if the open one is a loop's header, which cannot end as anything else.
    fn leave_header(&mut self) {
        if self.loop_merge.is_some() {
            let next = self.w.fresh();
            self.branch(Op::Branch, &[next]);
            self.start(next);
        }
    }

    /// Notes that an edge leaves from the open block, and returns the label that it goes to.
    fn take(&mut self, edge: Id) -> u32 {
        let target = self.m.target(edge);
        if !self.is_allowed(target) {
            self.w.fail(Error::Internal("a jump leaves more constructs than SPIR-V allows".into()));
        }
        if !self.m.params(target).is_empty() {
            let values = self.m.edge_args(edge).into_iter().map(|value| self.value(value)).collect();
            self.edges.insert(edge, (self.block, values));
        }
        self.pass_shown(target);
        self.w.id(target)
    }

    fn is_allowed(&self, target: Id) -> bool {
        let m = self.m;
        let stops = |outer: Id| m.op(outer) == Op::Loop || (m.op(outer) == Op::Switch && m.op(target) == Op::Switch);
        matches!(m.op(target), Op::If | Op::Region)
            || self.open.iter().rev().find(|&&outer| outer == target || stops(outer)) == Some(&target)
    }

    /// Starts the block of a label, with a phi for each parameter that has more than one value.
    fn arrive(&mut self, label: Id) {
        let (m, id) = (self.m, self.w.id(label));
        self.start(id);
        if m.describes_variables() {
            self.shown = self.shown_at.remove(&label).unwrap_or_default();
        }
        if m.params(label).is_empty() {
            return;
        }
        let edges: SmallVec<[_; 4]> = m.edges(label).filter_map(|edge| self.edges.remove(&edge)).collect();
        for (index, &param) in m.params(label).iter().enumerate() {
            let first = edges.first().map_or(0, |(_, values)| values[index]);
            let is_one_value = edges.iter().all(|(_, values)| values[index] == first);
            if is_one_value && !m.sources(param).take(1).any(|source| m.loses_non_uniform(param, source)) {
                self.w.ids[param] = first;
            } else {
                self.phi(param, edges.iter().flat_map(|(block, values)| [values[index], *block]));
            }
        }
    }

    fn phi(&mut self, param: Id, pairs: impl Iterator<Item = u32>) {
        let ty = self.m.ty(param);
        if self.m.is_storage_only(ty) || self.m.is_resource_type(ty) {
            self.w.fail(Error::Unsupported("it needs a phi of a resource or of a storage-only type".into()));
        }
        let mut words = Words::from_slice(&[self.w.id(ty), self.w.id(param)]);
        words.extend(pairs);
        self.w.raw(Op::Phi, &words);
        self.w.annotate(param, words[1]);
    }

    fn region(&mut self, region: Id) {
        let m = self.m;
        let mut inst = m.first(region);
        while inst.is_some() {
            let op = m.op(inst);
            if op.effect().is_control() {
                inst = self.control(inst, op);
            } else if !is_variable(op) && !self.is_handle(inst) {
                self.locate(m[inst].loc);
                self.define_inline(inst, op);
            }
            inst = m.next(inst);
        }
    }

    /// Returns the last instruction that it covers.
    #[inline(never)]
    fn control(&mut self, inst: Id, op: Op) -> Id {
        if op.is_leave() || matches!(op, Op::If | Op::Switch | Op::Loop) {
            self.leave_header();
        }
        self.locate(self.m[inst].loc);
        match op {
            Op::JumpIf | Op::JumpUnless => return self.conditional_jump(inst),
            Op::Jump => {
                let target = self.take(inst);
                self.branch(Op::Branch, &[target]);
            }
            _ if op.is_construct() => self.construct(inst),
            _ => _ = self.define(inst),
        }
        inst
    }

    /// Writes a branch without a merge. Returns the last instruction that it covers.
    fn conditional_jump(&mut self, edge: Id) -> Id {
        let m = self.m;
        let (condition, taken, next) = (self.value(m.arg(edge, 0)), self.take(edge), m.next(edge));
        let is_paired = m.op(next) == Op::Jump && m.target(next) != m.target(edge) && self.can_pair(next);
        let other = if is_paired { self.take(next) } else { self.w.fresh() };
        let (yes, no) = if m.op(edge) == Op::JumpIf { (taken, other) } else { (other, taken) };
        self.branch(Op::BranchConditional, &[condition, yes, no]);
        if !is_paired {
            self.start(other);
        }
        if is_paired { next } else { edge }
    }

    /// Whether a jump can be the other half of a conditional one. Drivers expect that only of breaks and continues.
    fn can_pair(&self, jump: Id) -> bool {
        let target = self.m.target(jump);
        match self.m.op(target) {
            Op::Region => self.m.op(self.m.parent(target)) == Op::Loop,
            op => op == Op::Iteration,
        }
    }

    fn construct(&mut self, construct: Id) {
        let m = self.m;
        let nests = usize::from(m.op(construct) != Op::Iteration);
        self.depth += nests;
        if self.depth > MAX_DEPTH {
            self.w.fail(Error::Unsupported(format!("control flow would nest deeper than {MAX_DEPTH}")));
        }
        self.open.push(construct);
        match m.op(construct) {
            Op::If => self.selection(construct),
            Op::Switch => self.switch(construct),
            Op::Loop => self.repetition(construct),
            Op::Iteration => self.region(m.body(construct)),
            _ => self.w.fail(Error::Internal("a block was not lowered".into())),
        }
        self.open.pop();
        self.depth -= nests;
        self.arrive(construct);
    }

    /// The label to branch to for an arm or a case: that of the merge block if it is the first to hold nothing.
    fn entry(&mut self, region: Id, skipped: &mut Id) -> u32 {
        let m = self.m;
        let is_empty = m.is_bare(region) && m.falls_through(region) && m.edges(region).nth(1).is_none();
        if is_empty && skipped.is_none() && m.params(region).is_empty() {
            *skipped = region;
            return self.take(m.terminator(region));
        }
        self.w.id(region)
    }

    fn selection(&mut self, construct: Id) {
        let m = self.m;
        let [yes, no] = m.arms(construct);
        let mut skipped = Id::NONE;
        let (condition, otherwise) = (self.value(m.arg(construct, 0)), self.entry(no, &mut skipped));
        let (then, end) = (self.entry(yes, &mut skipped), self.w.id(construct));
        [yes, no].into_iter().for_each(|arm| self.pass_shown(arm));
        self.w.raw(Op::SelectionMerge, &[end, m.lits(construct)[0]]);
        self.w.raw(Op::BranchConditional, &[condition, then, otherwise]);
        self.branches(&[yes, no], skipped);
    }

    fn branches(&mut self, regions: &[Id], skipped: Id) {
        for &region in regions.iter().filter(|&&region| region != skipped) {
            self.arrive(region);
            self.region(region);
        }
    }

    fn switch(&mut self, construct: Id) {
        let m = self.m;
        let selector = m.arg(construct, 0);
        let width = m.lits(m.ty(selector))[0].div_ceil(32) as usize;
        let mut words = Words::from_slice(&[self.value(selector), 0]);
        let mut skipped = Id::NONE;
        let dispatch: Ids = m.insts(m.body(construct)).collect();
        for &edge in &dispatch {
            self.take(edge);
            let label = self.entry(m.target(edge), &mut skipped);
            if m.op(edge) == Op::Jump {
                words[1] = label;
            }
            words.extend(m.lits(edge).chunks(width).flat_map(|literal| literal.iter().copied().chain([label])));
        }
        let end = self.w.id(construct);
        self.w.raw(Op::SelectionMerge, &[end, m.lits(construct)[0]]);
        self.w.raw(Op::Switch, &words);
        self.branches(&m.regions(construct)[1..], skipped);
    }

    fn repetition(&mut self, construct: Id) {
        let m = self.m;
        let body = m.body(construct);
        let (first, before, header) = (self.values(construct), self.block, self.w.id(body));
        self.w.raw(Op::Branch, &[header]);
        self.start(header);
        self.shown.doubt();
        // The second half of each phi is known only once the back edge is written.
        let mut holes = Vec::new();
        for (&param, first) in m.params(body).iter().zip(first) {
            self.phi(param, [first, before, 0, 0].into_iter());
            holes.push(self.w.out.len() - 2);
        }
        let (Some(iteration), Some(back)) =
            (m.insts(body).find(|&inst| m.op(inst) == Op::Iteration), m.back_edge(construct))
        else {
            return self.w.fail(Error::Internal("a loop was not lowered".into()));
        };
        let merge = [self.w.id(construct), self.w.id(iteration)].into_iter().chain(m.lits(construct).iter().copied());
        self.loop_merge = Some(merge.collect());
        self.locate(m[construct].loc);
        if m[construct].flags.contains(Flags::ENDLESS) {
            // SPIRV-Cross looks for the test in the header and in the block after it.
            self.leave_header();
            let next = self.w.fresh();
            self.branch(Op::Branch, &[next]);
            self.start(next);
        }
        self.region(body);
        let (latch, values) = self.edges.remove(&back).unwrap_or_default();
        for (hole, value) in holes.into_iter().zip(values) {
            self.w.out[hole..hole + 2].copy_from_slice(&[value, latch]);
        }
    }
}
