//! Turns a control-flow graph into a tree of regions.
//!
//! A place where branches meet becomes the end of a construct: of the if, switch or loop that declares it, or else of
//! a block around the code that leads to it. What follows that place is put after the construct.

use rustc_hash::FxHashMap;

use super::cfg::{Cfg, Exit, Merge};
use super::{Result, invalid};
use crate::grammar::Op;
use crate::ir::{Edit, Id, Ids, Lits, Loc, Module, Ty};

/// A basic block that is yet to be placed, with the values of its phis.
type Next = Option<(usize, Ids)>;

struct Structurer<'a> {
    m: &'a mut Module,
    cfg: &'a Cfg,
    /// For each basic block, the label that a branch to it jumps to from where the walk is.
    labels: Vec<Id>,
    placed: Vec<bool>,
    /// For an if whose merge is also reached from the middle of an arm, the block around it that such jumps leave.
    wrappers: FxHashMap<Id, Id>,
    depth: usize,
    deepest: usize,
    max_depth: usize,
}

/// Returns how deep the regions nest.
pub fn build(m: &mut Module, cfg: &Cfg, body: Id, max_depth: usize) -> Result<usize> {
    let (labels, placed) = (vec![Id::NONE; cfg.blocks.len()], vec![false; cfg.blocks.len()]);
    if !cfg.blocks[0].phis.is_empty() {
        return invalid("a function's first block has an OpPhi");
    }
    let mut structurer =
        Structurer { m, cfg, labels, placed, wrappers: FxHashMap::default(), depth: 0, deepest: 0, max_depth };
    structurer.fill(body, |_| Ok(Some((0, Ids::new()))))?;
    Ok(structurer.deepest)
}

impl Structurer<'_> {
    /// Fills a region with what `start` puts there, and with all the basic blocks that follow from it.
    fn fill(&mut self, region: Id, start: impl FnOnce(&mut Self) -> Result<Next>) -> Result<()> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.depth > self.max_depth {
            return invalid("control flow nests deeper than the limit of 1,023");
        }
        let mut next = start(self)?;
        while let Some((index, values)) = next {
            next = self.place(region, index, &values)?;
        }
        if !self.m.op(self.m.terminator(region)).is_terminator() {
            self.m.append_unreachable(region);
        }
        self.depth -= 1;
        Ok(())
    }

    fn phis(&self, index: usize) -> Ids {
        self.cfg.insts[self.cfg.blocks[index].phis.clone()].into()
    }

    fn phi_values(&self, from: usize, to: usize) -> Result<Ids> {
        let label = self.cfg.blocks[from].label;
        let values =
            self.phis(to).into_iter().map(|phi| self.cfg.sources.get(&(phi, label)).copied()).collect::<Option<_>>();
        values.map_or_else(|| invalid("an OpPhi has no value for one of its block's predecessors"), Ok)
    }

    fn append(&mut self, region: Id, op: Op, args: &[Id], lits: &[u32], loc: Loc) -> Id {
        let inst = self.m.create(op, Ty::NONE, args, lits);
        self.m[inst].loc = loc;
        self.m.append(region, inst);
        inst
    }

    /// Makes branches to a basic block jump to `label`, and returns the parameters that stand for its phis.
    fn open(&mut self, index: usize, label: Id) -> Result<Ids> {
        if self.labels[index].is_some() {
            return invalid("a block is the merge block or the continue target of two constructs");
        }
        self.labels[index] = label;
        Ok(self.phis(index).into_iter().map(|phi| self.m.add_param_for(label, phi, Edit::Replace)).collect())
    }

    /// Ends the construct that [`Self::open`] named; the basic block comes next if anything reaches it.
    fn close(&mut self, index: usize) -> Next {
        let mut label = std::mem::take(&mut self.labels[index]);
        if let Some(wrapper) = self.wrappers.remove(&label) {
            if self.m.is_reached(label) {
                self.m.append_jump(self.m.body(wrapper), wrapper, &Ids::from_slice(self.m.params(label)));
            } else {
                self.m.append_unreachable(self.m.body(wrapper));
            }
            label = wrapper;
        }
        self.m.is_reached(label).then(|| (index, self.m.params(label).into()))
    }

    /// Puts what `inner` makes in one block for each of `ends`, the first outermost.
    fn wrap(
        &mut self,
        region: Id,
        ends: &[usize],
        inner: &mut dyn FnMut(&mut Self, Id) -> Result<Next>,
    ) -> Result<Next> {
        let Some((&end, rest)) = ends.split_first() else { return inner(self, region) };
        let block = self.append(region, Op::Block, &[], &[], Loc::default());
        let body = self.m.add_region(block);
        self.open(end, block)?;
        self.fill(body, |this| this.wrap(body, rest, inner))?;
        Ok(self.close(end))
    }

    fn place(&mut self, region: Id, index: usize, values: &[Id]) -> Result<Next> {
        if std::mem::replace(&mut self.placed[index], true) {
            return invalid("a branch enters a construct elsewhere than at its header, or is a back edge to no loop");
        }
        let block = &self.cfg.blocks[index];
        let Merge::Loop { control, .. } = &block.merge else { return self.place_code(region, index, values) };
        let (end, continuing) = (block.declared[0], block.declared[1]);
        let construct = self.append(region, Op::Loop, values, control, block.loc);
        let body = self.m.add_region(construct);
        self.open(end, construct)?;
        let params = self.open(index, body)?;
        let ends = if continuing == index { &[][..] } else { &[continuing] };
        self.fill(body, |this| this.wrap(body, ends, &mut |this, inner| this.place_code(inner, index, &params)))?;
        self.labels[index] = Id::NONE;
        Ok(self.close(end))
    }

    fn place_code(&mut self, region: Id, index: usize, values: &[Id]) -> Result<Next> {
        let block = &self.cfg.blocks[index];
        for (phi, &value) in self.phis(index).into_iter().zip(values) {
            if self.m.resolve(value) == phi || self.m.ty(value) != self.m.ty(phi) {
                return invalid("an OpPhi has a value of the wrong type, or one that does not dominate it");
            }
            if self.m.loses_non_uniform(phi, value) {
                self.m.turn_into_copy(phi, value);
                self.m.append(region, phi);
            } else {
                self.m.replace_uses(phi, value);
            }
        }
        self.m.append_all(region, &self.cfg.insts[block.insts.clone()]);
        let end = matches!(block.merge, Merge::Selection { .. }).then(|| block.declared[0]);
        if block.joins.is_empty() {
            return self.exit(region, index, end);
        }
        let ends: Vec<usize> = end.into_iter().chain(block.joins.iter().copied()).collect();
        self.wrap(region, &ends, &mut |this, inner| this.exit(inner, index, None))
    }

    /// Places a basic block's branch. `end` is the merge block, if the construct is to end there.
    fn exit(&mut self, region: Id, index: usize, end: Option<usize>) -> Result<Next> {
        let block = &self.cfg.blocks[index];
        let control = match block.merge {
            Merge::Selection { control, .. } => Some(control),
            _ => None,
        };
        match (&block.exit, &block.targets[..]) {
            (Exit::Leave, _) => Ok(None),
            (&Exit::If(condition), &[yes, no]) if yes != no && control.is_none() && self.jumps(yes, no).is_some() => {
                let (op, taken, other) =
                    if self.jumps(yes, no) == Some(yes) { (Op::JumpIf, yes, no) } else { (Op::JumpUnless, no, yes) };
                self.jump(region, op, Some(condition), index, taken)?;
                self.branch(region, index, other)
            }
            (&Exit::If(condition), &[yes, no]) if yes != no => {
                let construct = self.append(region, Op::If, &[condition], &[control.unwrap_or(0)], block.loc);
                end.map(|end| self.open(end, construct)).transpose()?;
                for target in [yes, no] {
                    let arm = self.m.add_region(construct);
                    self.fill(arm, |this| this.branch(arm, index, target))?;
                }
                Ok(end.and_then(|end| self.close(end)))
            }
            (Exit::Switch(selector, literals), _) => {
                let construct = self.append(region, Op::Switch, &[*selector], &[control.unwrap_or(0)], block.loc);
                end.map(|end| self.open(end, construct)).transpose()?;
                self.cases(construct, index, literals)?;
                Ok(end.and_then(|end| self.close(end)))
            }
            (_, targets) => self.wrap(region, end.as_slice(), &mut |this, inner| this.branch(inner, index, targets[0])),
        }
    }

    /// The one of two targets that a conditional jump can go to: a label in scope that is not a loop's start.
    fn jumps(&self, yes: usize, no: usize) -> Option<usize> {
        [yes, no].into_iter().find(|&target| self.m.op(self.labels[target]).is_construct())
    }

    fn branch(&mut self, region: Id, from: usize, to: usize) -> Result<Next> {
        if self.labels[to].is_none() {
            return Ok(Some((to, self.phi_values(from, to)?)));
        }
        self.jump(region, Op::Jump, None, from, to).map(|()| None)
    }

    fn jump(&mut self, region: Id, op: Op, condition: Option<Id>, from: usize, to: usize) -> Result<()> {
        let mut label = self.labels[to];
        if self.m.op(label) == Op::Region && label != region {
            return invalid("a loop's back edge does not come from the end of its continue construct");
        }
        if self.m.op(label) == Op::If && (op != Op::Jump || self.m.parent(region) != label) {
            label = self.wrapper(label);
        }
        let args: Ids = condition.into_iter().chain(self.phi_values(from, to)?).collect();
        let edge = self.append(region, op, &args, &[], self.cfg.blocks[from].loc);
        self.m.connect(edge, label);
        Ok(())
    }

    fn wrapper(&mut self, construct: Id) -> Id {
        let m = &mut *self.m;
        *self.wrappers.entry(construct).or_insert_with(|| {
            let (block, body) = m.before(construct).block();
            m.move_rest(body, construct);
            Ids::from_slice(m.params(construct)).into_iter().for_each(|result| _ = m.add_param_like(block, result));
            block
        })
    }

    /// Gives a switch its first region, which dispatches, and one region for each target.
    fn cases(&mut self, construct: Id, header: usize, literals: &[u32]) -> Result<()> {
        let targets = &self.cfg.blocks[header].targets;
        let mut values: FxHashMap<usize, Lits> = FxHashMap::default();
        let width = literals.len().checked_div(targets.len() - 1).unwrap_or(1);
        for (&target, literal) in targets[1..].iter().zip(literals.chunks(width)) {
            values.entry(target).or_default().extend_from_slice(literal);
        }
        let (order, falls) = self.case_order(header)?;
        let dispatch = self.m.add_region(construct);
        let regions: Ids = order.iter().map(|_| self.m.add_region(construct)).collect();
        let mut default = Id::NONE;
        for (&target, &region) in order.iter().zip(&regions) {
            // A branch that goes straight to a label passes its values on the way out of an empty case.
            let is_label = self.labels[target].is_some();
            let args = if is_label { Ids::new() } else { self.phi_values(header, target)? };
            self.phis(target)
                .into_iter()
                .take(args.len())
                .for_each(|phi| _ = self.m.add_param_for(region, phi, Edit::Replace));
            let edge = self.m.create_edge(if target == targets[0] { Op::Jump } else { Op::Case }, region, &args);
            if target == targets[0] {
                default = edge;
            } else {
                self.m.set_lits(edge, &values.remove(&target).unwrap_or_default());
                self.m.append(dispatch, edge);
            }
        }
        self.m.append(dispatch, default);
        for (place, (&target, &region)) in order.iter().zip(&regions).enumerate() {
            let start = Some((target, Ids::from_slice(self.m.params(region))));
            self.fill(region, |this| match falls.get(&target) {
                _ if this.labels[target].is_some() => this.branch(region, header, target),
                None => Ok(start),
                Some(&next) => {
                    if let Some((_, values)) = this.wrap(region, &[next], &mut |_, _| Ok(start.clone()))? {
                        this.m.append_jump(region, regions[place + 1], &values);
                    }
                    Ok(None)
                }
            })?;
        }
        Ok(())
    }

    /// The distinct targets of a switch, each before the one it falls into, and which that is.
    fn case_order(&self, header: usize) -> Result<(Vec<usize>, FxHashMap<usize, usize>)> {
        let targets = &self.cfg.blocks[header].targets;
        let mut falls = FxHashMap::default();
        let mut is_entered = FxHashMap::default();
        let mut distinct = Vec::new();
        for &target in targets[1..].iter().chain(&targets[..1]) {
            if is_entered.contains_key(&target) {
                continue;
            }
            is_entered.insert(target, false);
            distinct.push(target);
            let predecessors =
                if self.labels[target].is_none() { &self.cfg.blocks[target].predecessors[..] } else { &[] };
            for &from in predecessors.iter().filter(|&&from| from != header) {
                falls.insert(self.cfg.child_above(header, from), target);
                is_entered.insert(target, true);
            }
        }
        let chains = distinct.iter().filter(|&first| !is_entered[first]);
        let chained = chains.flat_map(|&first| std::iter::successors(Some(first), |case| falls.get(case).copied()));
        let order: Vec<usize> = chained.take(distinct.len() + 1).collect();
        if order.len() != distinct.len() {
            return invalid("a switch case falls into two cases, or two fall into one");
        }
        Ok((order, falls))
    }
}
