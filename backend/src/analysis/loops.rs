//! The loops that passes work on, and what does not change in them.

use smallvec::SmallVec;

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

/// How many levels of a loop nest, from the inside, the loop passes work on.
const MAX_LEVELS: usize = 8;
/// How many operations of an expression are looked at before it is taken to vary.
const MAX_EXPRESSION: usize = 64;

/// The loops with few levels of loops in them, each after those. Passes that look through a whole loop take only
/// these, so that they look at an instruction a bounded number of times however deep it is.
pub fn loops(m: &Module) -> Vec<Id> {
    // Each loop, in the order of the ids, after how many levels of loops it holds.
    let mut loops: SmallVec<[(usize, Id); 32]> = m.all_loops().map(|construct| (0, construct)).collect();
    loops.sort_unstable();
    for index in 0..loops.len() {
        let around = m.ancestors(loops[index].1).filter(|&outer| m.op(outer) == Op::Loop);
        for (levels, outer) in (1..=MAX_LEVELS).zip(around) {
            let place = loops.partition_point(|&(_, construct)| construct < outer);
            if loops[place].0 >= levels {
                break;
            }
            loops[place].0 = levels;
        }
    }
    loops.sort_unstable();
    loops.truncate(loops.partition_point(|&(levels, _)| levels < MAX_LEVELS));
    loops.iter().map(|&(_, construct)| construct).collect()
}

/// Those of them that may be reshaped for speed.
pub fn free_loops(m: &Module) -> Vec<Id> {
    let mut loops = loops(m);
    loops.retain(|&construct| !m.is_fixed(construct));
    loops
}

/// Whether a value is defined outside a loop, or is computed in it, safely, from such values alone.
pub fn is_invariant(m: &Module, construct: Id, value: Id) -> bool {
    is_invariant_in(m, m.body(construct), value)
}

/// The same for any region.
pub fn is_invariant_in(m: &Module, region: Id, value: Id) -> bool {
    let mut work = Ids::from_elem(value, 1);
    for _ in 0..MAX_EXPRESSION {
        match work.pop() {
            None => return true,
            Some(value) if !m.contains(region, value) => {}
            Some(value) if m.effect(value).is_speculatable() => work.extend(m.args(value)),
            Some(_) => return false,
        }
    }
    false
}
