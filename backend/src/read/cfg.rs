//! A function's control-flow graph, and its dominators along branch, merge and continue edges.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Result, invalid};
use crate::ir::{Id, Ids, Lits, Loc, Piece};

/// SPIR-V's limit on how many selections and loops a block may lie in.
const MAX_DEPTH: u32 = 1023;

pub type Indices = SmallVec<[usize; 2]>;

pub enum Merge {
    None,
    Selection { end: Id, control: u32 },
    Loop { end: Id, continuing: Id, control: Lits },
}

pub enum Exit {
    Jump,
    If(Id),
    /// The selector and the literals. The first target is the default.
    Switch(Id, Lits),
    /// The block's last instruction leaves the function.
    Leave,
}

/// A DebugValue.
pub struct Note {
    pub block: usize,
    /// The place among the function's instructions of the one that follows.
    pub before: usize,
    pub piece: Piece,
    pub value: Id,
}

pub struct Block {
    pub label: Id,
    pub phis: Range<usize>,
    pub insts: Range<usize>,
    pub merge: Merge,
    pub exit: Exit,
    pub loc: Loc,
    pub labels: Ids,
    pub targets: Indices,
    /// The merge block, then the continue target.
    pub declared: Indices,
    /// The blocks that branch here, but for a back edge.
    pub predecessors: Indices,
    pub dominator: usize,
    /// The blocks that this one dominates immediately and where branches meet though no header says so, last first.
    pub joins: Indices,
    /// The place in postorder, from one; zero if the block cannot be reached.
    order: usize,
}

impl Block {
    pub fn new(
        label: Id,
        phis: Range<usize>,
        insts: Range<usize>,
        merge: Merge,
        exit: Exit,
        labels: Ids,
        loc: Loc,
    ) -> Block {
        let none = Indices::new;
        let (targets, declared, predecessors, joins) = (none(), none(), none(), none());
        Block {
            label,
            phis,
            insts,
            merge,
            exit,
            loc,
            labels,
            targets,
            declared,
            predecessors,
            dominator: 0,
            joins,
            order: 0,
        }
    }

    /// Merge blocks come first, so that in reverse postorder they follow all that their constructs hold.
    fn successor(&self, index: usize) -> Option<usize> {
        self.declared.get(index).or_else(|| self.targets.get(index - self.declared.len())).copied()
    }
}

#[derive(Default)]
pub struct Cfg {
    pub notes: Vec<Note>,
    pub blocks: Vec<Block>,
    pub insts: Vec<Id>,
    /// The value of a phi for the label of a predecessor.
    pub sources: FxHashMap<(Id, Id), Id>,
}

impl Cfg {
    pub fn analyze(&mut self) -> Result<()> {
        let indices: FxHashMap<Id, usize> = self.blocks.iter().map(|block| block.label).zip(0..).collect();
        for block in &mut self.blocks {
            let declared: &[Id] = match block.merge {
                Merge::None => &[],
                Merge::Selection { end, .. } => &[end],
                Merge::Loop { end, continuing, .. } => &[end, continuing],
            };
            let find = |labels: &[Id]| labels.iter().map(|label| indices.get(label).copied()).collect();
            let (Some(declared), Some(targets)) = (find(declared), find(&block.labels)) else {
                return invalid("a branch or a merge instruction names an id that is no block of its function");
            };
            (block.declared, block.targets) = (declared, targets);
        }
        let postorder = self.postorder();
        self.find_dominators(&postorder);
        self.check_depth(&postorder)?;
        for &index in &postorder {
            let block = &self.blocks[index];
            let dominator = &self.blocks[block.dominator];
            if block.declared.iter().any(|&declared| self.blocks[declared].dominator != index && declared != index) {
                return invalid("a header does not dominate its merge block or its continue target");
            }
            let is_case = matches!(dominator.exit, Exit::Switch(..)) && block.predecessors.contains(&block.dominator);
            if block.predecessors.len() > 1 && !is_case && !dominator.declared.contains(&index) {
                let dominator = block.dominator;
                self.blocks[dominator].joins.push(index);
            }
        }
        Ok(())
    }

    fn check_depth(&self, postorder: &[usize]) -> Result<()> {
        let mut depths = vec![0; self.blocks.len()];
        for &index in postorder.iter().rev().skip(1) {
            let dominator = self.blocks[index].dominator;
            let is_inside = self.blocks[dominator].declared.first().is_some_and(|&merge| merge != index);
            depths[index] = depths[dominator] + u32::from(is_inside);
            if depths[index] > MAX_DEPTH {
                return invalid("control flow nests deeper than the limit of 1,023");
            }
        }
        Ok(())
    }

    fn postorder(&mut self) -> Vec<usize> {
        let mut postorder = Vec::with_capacity(self.blocks.len());
        let mut stack = vec![(0, 0)];
        self.blocks[0].order = usize::MAX;
        while let Some((index, next)) = stack.last_mut() {
            if let Some(successor) = self.blocks[*index].successor(*next) {
                *next += 1;
                if self.blocks[successor].order == 0 {
                    self.blocks[successor].order = usize::MAX;
                    stack.push((successor, 0));
                }
            } else {
                postorder.push(*index);
                self.blocks[*index].order = postorder.len();
                stack.pop();
            }
        }
        postorder
    }

    /// One sweep is enough: structured control flow is reducible, so back edges change no dominator.
    fn find_dominators(&mut self, postorder: &[usize]) {
        let mut reached = vec![false; self.blocks.len()];
        for &index in postorder.iter().rev() {
            let mut next = 0;
            while let Some(successor) = self.blocks[index].successor(next) {
                next += 1;
                if self.blocks[successor].order >= self.blocks[index].order {
                    continue;
                }
                let is_branch = next > self.blocks[index].declared.len();
                if is_branch && self.blocks[successor].predecessors.last() != Some(&index) {
                    self.blocks[successor].predecessors.push(index);
                }
                // A header's own edge comes first and decides; whether it holds shows when the tree is built.
                if !std::mem::replace(&mut reached[successor], true) {
                    self.blocks[successor].dominator = index;
                } else if !is_branch || !self.blocks[self.blocks[successor].dominator].declared.contains(&successor) {
                    self.blocks[successor].dominator = self.common_dominator(index, self.blocks[successor].dominator);
                }
            }
        }
    }

    fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let later = if self.blocks[a].order < self.blocks[b].order { &mut a } else { &mut b };
            *later = self.blocks[*later].dominator;
        }
        a
    }

    /// The block that `header` dominates immediately and that dominates `block`.
    pub fn child_above(&self, header: usize, mut block: usize) -> usize {
        while self.blocks[block].dominator != header && block != 0 {
            block = self.blocks[block].dominator;
        }
        block
    }
}
