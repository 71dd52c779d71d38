//! Has one subgroup do a reduction tree over workgroup memory in its registers, between two barriers.
//!
//! ```text
//! for (s = 16; s > 0; s /= 2) { if id < s { a[id] = f(a[id], a[id + s]) }; barrier }
//!   =>    if SubgroupId == 0 { x = f(f(a[l], a[l + 16]), f(a[l + 8], a[l + 24])); x = f(x, ShuffleXor(x, 4)); ...; a[0] = x }
//! ```
//!
//! The same pairs meet in the same order, so floats keep their bits. Where the order of integers does not matter, the
//! steps within the subgroup are one reduction.

mod later;
mod shape;

use spirv::{BuiltIn, Capability, GroupOperation};

use crate::analysis::{free_loops, is_lone_compute, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Builder, Cloner, Id, Ids, Module, Scalar};
use crate::pass::{Context, Pass};
use shape::Tree;

pub const REDUCE_TREES: Pass =
    Pass::new("reduce-trees", reduce_trees).only_if(|m, cx| cx.options.lanes().is_some() && m.has_loops());

/// How many trees of a module are looked at, since each look goes through the code that follows.
const MAX_TREES: usize = 64;

const REDUCTIONS: [(Op, Op); 9] = [
    (Op::IAdd, Op::GroupNonUniformIAdd),
    (Op::IMul, Op::GroupNonUniformIMul),
    (Op::SMin, Op::GroupNonUniformSMin),
    (Op::UMin, Op::GroupNonUniformUMin),
    (Op::SMax, Op::GroupNonUniformSMax),
    (Op::UMax, Op::GroupNonUniformUMax),
    (Op::BitwiseAnd, Op::GroupNonUniformBitwiseAnd),
    (Op::BitwiseOr, Op::GroupNonUniformBitwiseOr),
    (Op::BitwiseXor, Op::GroupNonUniformBitwiseXor),
];

fn reduce_trees(m: &mut Module, cx: &mut Context) -> bool {
    let (Some(lanes), Some(size)) = (cx.options.lanes(), workgroup_size(m)) else { return false };
    if size[0] % u64::from(lanes) != 0 || !is_lone_compute(m) {
        return false;
    }
    let trees = free_loops(m).into_iter().filter_map(|construct| Tree::of(m, construct, size));
    // In a narrower tree several lanes would read the first element, and so race with its store.
    let fits = |tree: &Tree| tree.width >= lanes && tree.width / lanes * tree.cost <= cx.target.tree_cost;
    let mut trees: Vec<_> = trees.filter(fits).take(MAX_TREES).collect();
    trees.retain(|tree| {
        let is_read = tree.results.iter().any(|&(array, _)| later::reads_past_first(m, tree.construct, array, size));
        if is_read {
            cx.missed(m, tree.construct, "reduction tree kept: its partial results may be read");
        }
        !is_read
    });
    for tree in &trees {
        cx.did(m, tree.construct, "reduction tree done by one subgroup");
        rewrite(m, tree, lanes);
    }
    !trees.is_empty()
}

fn rewrite(m: &mut Module, tree: &Tree, lanes: u32) {
    let (at, uint, zero) = (tree.construct, m.uint_type(), m.uint(0));
    let synchronize =
        |m: &mut Module| tree.barriers.iter().for_each(|&inst| _ = Cloner::default().copy_before(m, at, inst));
    synchronize(m);
    let [subgroup, lane] =
        [BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId].map(|kind| m.before(at).built_in(kind, uint));
    let when_zero = |build: &mut Builder, value| {
        let condition = build.compare(Op::IEqual, value, zero);
        build.empty_branch(condition).1[0]
    };
    let end = when_zero(&mut m.before(at), subgroup);
    let mut values = gather(m, tree, end, (lane, 0), lanes);
    match reduction(m, tree) {
        Some(op) => {
            let (scope, ty) = (m.use_subgroups(Capability::GroupNonUniformArithmetic), m.ty(values[0]));
            values[0] = m.before(end).with_lits(op, ty, &[scope, values[0]], &[GroupOperation::Reduce as u32]);
        }
        None => {
            let scope = m.use_subgroups(Capability::GroupNonUniformShuffle);
            for step in (0..lanes.ilog2()).rev() {
                let (distance, mut build) = (m.uint(1 << step), m.before(end));
                let shuffle =
                    |&own: &Id| build.op(Op::GroupNonUniformShuffleXor, build.m.ty(own), &[scope, own, distance]);
                let others: Ids = values.iter().map(shuffle).collect();
                values = combine(m, tree, end, [&values, &others]);
            }
        }
    }
    let end = when_zero(&mut m.before(end), lane);
    for (&(array, _), value) in tree.results.iter().zip(values) {
        let pointer = m.before(end).chain(array, &[zero]);
        m.before(end).store(pointer, value);
    }
    synchronize(m);
    m.remove(at);
}

/// What each array has at an index, which is a value plus a constant, after the steps down to a distance of `step`.
fn gather(m: &mut Module, tree: &Tree, at: Id, (base, offset): (Id, u32), step: u32) -> Ids {
    if step < tree.width {
        let [low, high] = [offset, offset + step].map(|offset| gather(m, tree, at, (base, offset), 2 * step));
        return combine(m, tree, at, [&low, &high]);
    }
    let mut build = m.before(at);
    let index = build.with_constant(Op::IAdd, base, offset.into());
    let load = |&(array, _): &(Id, Id)| {
        let pointer = build.chain(array, &[index]);
        build.load(pointer)
    };
    tree.results.iter().map(load).collect()
}

/// One step's results, from each array's lower and higher element.
fn combine(m: &mut Module, tree: &Tree, at: Id, sides: [&Ids; 2]) -> Ids {
    let (mut cloner, body) = (Cloner::default(), m.body(tree.construct));
    tree.loads.iter().for_each(|load| cloner.map(load.inst, sides[usize::from(load.is_higher)][load.array]));
    tree.results.iter().map(|&(_, value)| cloner.copy_expression(m, at, body, value)).collect()
}

fn reduction(m: &Module, tree: &Tree) -> Option<Op> {
    let &[(_, value)] = &tree.results[..] else { return None };
    let side = |index| tree.loads.iter().find(|load| load.inst == m.arg(value, index)).map(|load| load.is_higher);
    let fits = side(0)? != side(1)? && m.shape_of(value)?.scalar == Scalar::Int(32);
    REDUCTIONS.iter().find(|pair| fits && pair.0 == m.op(value)).map(|pair| pair.1)
}
