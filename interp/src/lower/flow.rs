//! Functions, their blocks in the order that reconverges, and the jumps between those.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::{Function, Lower, Lowered, Value};
use crate::code::{Action, Block, Edge, Exit, Moves};
use crate::module::{Instruction, Site};
use crate::number::Num;
use crate::registers::Slot;

/// How deep calls may nest. Lowering and running both recurse.
const MAX_DEPTH: u32 = 64;

/// The cases of a switch whose literals are watched.
const WATCHED_CASES: usize = 64;

/// One function while it is lowered.
struct Body {
    /// By label.
    indices: FxHashMap<u32, usize>,
    /// By the labels of its ends, each phi of an edge with its value.
    phis: FxHashMap<[u32; 2], Vec<[u32; 2]>>,
    reached: FxHashSet<u32>,
    results: Vec<Slot>,
}

impl Lower<'_> {
    pub(super) fn call(&mut self, instruction: &Instruction) -> Lowered<Option<Value>> {
        let (Op::FunctionCall, &[callee, ref arguments @ ..]) = (instruction.op, &instruction.args[..]) else {
            return Ok(None);
        };
        let given = arguments.iter().map(|&id| self.slots(id)).collect::<Lowered<Vec<_>>>()?.concat();
        self.count(given.len() as u64)?;
        let (function, results) = (self.function(callee)?, self.fresh_for(instruction.ty)?);
        self.height = self.height.max(function.height + 1);
        let (there, back) = (function.parameters.into_iter().zip(given), results.iter().copied().zip(function.results));
        self.push(Action::Call(there.collect(), function.entry, back.collect()));
        Ok(Some(results.into()))
    }

    /// Nothing recurses, so a function has one set of slots.
    pub(super) fn function(&mut self, id: u32) -> Lowered<Function> {
        if !self.functions.contains_key(&id) && self.depth < MAX_DEPTH {
            let caller = (std::mem::take(&mut self.steps), self.site, std::mem::take(&mut self.height), self.depth);
            self.depth += 1;
            let function = self.body(id)?;
            self.functions.insert(id, function);
            (self.steps, self.site, self.height, self.depth) = caller;
        }
        let function = self.functions.get(&id).filter(|function| function.height < MAX_DEPTH);
        function.cloned().ok_or_else(|| format!("calls that nest more than {MAX_DEPTH} deep"))
    }

    fn body(&mut self, id: u32) -> Lowered<Function> {
        let (module, start) = (self.module, self.module.site(id).ok_or("a function")?);
        let (mut parameters, mut spans, mut label) = (Vec::new(), FxHashMap::<u32, Range<Site>>::default(), 0);
        let (indices, phis, reached) = Default::default();
        let mut body = Body { indices, phis, reached, results: self.fresh_for(module.at(start).ty)? };
        for site in (start + 1..).take_while(|&site| module.at(site).op != Op::FunctionEnd) {
            let &Instruction { op, ty, id, ref args, .. } = module.at(site);
            match op {
                Op::Label => (label, _) = (id, spans.insert(id, site..site)),
                Op::FunctionParameter | Op::Phi => {
                    let slots = self.fresh_for(ty)?;
                    parameters.extend(slots.iter().filter(|_| op != Op::Phi));
                    self.values.insert(id, Ok(slots.into()));
                    for &[value, from] in args.as_chunks().0 {
                        body.phis.entry([from, label]).or_default().push([id, value]);
                    }
                }
                Op::Line | Op::NoLine | Op::ExtInst => {}
                _ => spans.entry(label).or_default().end = site,
            }
        }
        let first = spans.iter().min_by_key(|(_, span)| span.start).ok_or("the body of an imported function")?.0;
        let (order, entry) = (self.order(*first, &spans), self.program.blocks.len());
        body.reached.insert(*first);
        for (index, label) in (entry..).zip(&order) {
            body.indices.insert(*label, index);
            let sites = [spans[label].start, spans[label].end];
            self.program.blocks.push(Block {
                steps: [].into(),
                exit: Exit::Unreachable,
                sites,
                weight: 0,
                is_off: true,
            });
        }
        for (index, label) in (entry..).zip(order) {
            if body.reached.contains(&label) {
                self.program.blocks[index] = self.block(&mut body, self.program.blocks[index].sites)?;
            }
        }
        Ok(Function { entry, parameters, results: body.results, height: self.height })
    }

    /// The literals of a branch or a switch with their targets, after the target for all other values.
    fn targets(&self, exit: &Instruction) -> Vec<(u64, u32)> {
        match (exit.op, &exit.args[..]) {
            (Op::Branch, &[target]) => vec![(0, target)],
            (Op::BranchConditional, &[_, yes, no, ..]) => vec![(0, no), (1, yes)],
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let num = self.num_of(selector);
                let case = |words: &[u32]| match *words {
                    [low, high, target] => (u64::from(high) << 32 | u64::from(low), target),
                    _ => (num.wrap(words[0].into()), words[1]),
                };
                [(0, default)]
                    .into_iter()
                    .chain(cases.chunks_exact(if num.bits > 32 { 3 } else { 2 }).map(case))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Reverse post-order, in which a header leads first to its merge and then to its continue target.
    fn order(&self, first: u32, spans: &FxHashMap<u32, Range<Site>>) -> Vec<u32> {
        let successors = |label: u32| {
            let Range { start, end } = spans[&label];
            let merge = (start..end)
                .map(|site| self.module.at(site))
                .rfind(|each| matches!(each.op, Op::LoopMerge | Op::SelectionMerge));
            let declared = merge.map_or(&[][..], |merge| &merge.args[..if merge.op == Op::LoopMerge { 2 } else { 1 }]);
            let targets = self.targets(self.module.at(end)).into_iter().map(|(_, target)| target);
            Vec::from_iter(declared.iter().copied().chain(targets)).into_iter()
        };
        let (mut stack, mut seen, mut order) =
            (vec![(first, successors(first))], FxHashSet::from_iter([first]), Vec::new());
        while let Some((label, rest)) = stack.last_mut() {
            match rest.find(|&next| seen.insert(next)) {
                Some(next) => stack.push((next, successors(next))),
                None => {
                    order.push(*label);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    fn block(&mut self, body: &mut Body, sites @ [start, end]: [Site; 2]) -> Lowered<Block> {
        let (module, mut weight) = (self.module, 1);
        for site in start + 1..end {
            let &Instruction { op, ty, .. } = module.at(site);
            let is_silent =
                matches!(op, Op::Line | Op::NoLine) || op == Op::ExtInst && self.program.types[ty].slots == 0;
            let before = self.named;
            if op != Op::Phi {
                self.instruction(site)?;
            }
            weight += u64::from(!is_silent) + if op == Op::FunctionCall { 0 } else { (self.named - before) / 16 };
        }
        self.site = end;
        let exit = self.exit(body, module.at(start).id, module.at(end))?;
        Ok(Block { steps: std::mem::take(&mut self.steps).into(), exit, sites, weight, is_off: false })
    }

    fn exit(&mut self, body: &mut Body, label: u32, exit: &Instruction) -> Lowered<Exit> {
        let targets = self.targets(exit);
        Ok(match exit.op {
            Op::Return => Exit::Return([].into()),
            Op::ReturnValue => {
                self.count(body.results.len() as u64)?;
                Exit::Return(body.results.iter().copied().zip(self.slots(exit.args[0])?.iter().copied()).collect())
            }
            Op::Kill | Op::TerminateInvocation => Exit::Kill,
            Op::Unreachable => Exit::Unreachable,
            Op::Branch | Op::BranchConditional | Op::Switch if targets.iter().all(|case| case.1 == targets[0].1) => {
                Exit::Jump(self.edge(body, label, targets[0].1)?)
            }
            Op::BranchConditional | Op::Switch => {
                let (selector, num) = (self.scalar(exit.args[0])?, self.num_of(exit.args[0]));
                if let Some(value) = self.fixed(selector) {
                    let (_, target) = *targets[1..].iter().find(|case| case.0 == value).unwrap_or(&targets[0]);
                    return Ok(Exit::Jump(self.edge(body, label, target)?));
                }
                let (mut cases, mut edges, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
                for (index, &(literal, target)) in targets.iter().enumerate() {
                    let place = *places.entry(target).or_insert(edges.len());
                    if place == edges.len() {
                        edges.push(self.edge(body, label, target)?);
                    }
                    cases.extend((index > 0).then_some((literal, place)));
                    if num != Num::BOOL && (1..=WATCHED_CASES).contains(&index) {
                        let literal = self.constant(literal);
                        self.watch(num, [selector, literal]);
                    }
                }
                cases.sort_unstable();
                Exit::Choose(selector, cases.into(), edges.into())
            }
            op => return Err(format!("Op{op:?}")),
        })
    }

    fn edge(&mut self, body: &mut Body, from: u32, to: u32) -> Lowered<Edge> {
        body.reached.insert(to);
        let mut moves = Vec::new();
        for &[phi, value] in body.phis.get(&[from, to]).into_iter().flatten() {
            moves.extend(self.slots(phi)?.iter().copied().zip(self.slots(value)?.iter().copied()));
        }
        self.count(moves.len() as u64)?;
        Ok(Edge { block: body.indices[&to], moves: self.all_at_once(moves) })
    }

    /// Sets aside what one move reads and another writes.
    fn all_at_once(&mut self, mut moves: Vec<(Slot, Slot)>) -> Moves {
        moves.retain(|(to, from)| to != from);
        let (written, mut first): (FxHashSet<_>, Vec<_>) = (moves.iter().map(|&(to, _)| to).collect(), Vec::new());
        for (_, from) in moves.iter_mut().filter(|(_, from)| written.contains(from)) {
            let aside = self.fresh();
            first.push((aside, std::mem::replace(from, aside)));
        }
        [first, moves].concat().into()
    }
}
