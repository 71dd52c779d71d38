//! Pads an array in workgroup memory, where neighbouring invocations would otherwise all meet in one or two banks.
//!
//! ```text
//! float tile[32][32]; tile[x][y]      =>    float tile[32][33]; tile[x][y]
//! float tile[1024]; tile[32 * x + y]  =>    float tile[1056]; i = 32 * x + y; tile[i + i / 32]
//! ```

use rustc_hash::FxHashSet;
use spirv::BuiltIn;

use crate::analysis::{Linear, array_nest, built_in_read, is_lone_compute, tiles, workgroup_bytes, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Id, Module, Ty};
use crate::pass::{Context, Pass};

pub const PAD_TILES: Pass = Pass::new("pad-tiles", pad_tiles).only_if(|_, cx| cx.target.banks > 1);

/// How many invocations must meet in a bank for it to be worth the memory.
const MIN_CONFLICT: u64 = 8;

fn pad_tiles(m: &mut Module, cx: &mut Context) -> bool {
    let banks = u64::from(cx.target.banks);
    if banks < 2 || m.workgroup_variables().next().is_none() || !is_lone_compute(m) {
        return false;
    }
    let room = workgroup_bytes(m).and_then(|taken| u64::from(cx.target.workgroup_bytes).checked_sub(taken));
    let (Some(mut room), Some(size)) = (room, workgroup_size(m)) else { return false };
    let mut replaced = FxHashSet::default();
    for (variable, accesses) in tiles(m) {
        let (arrays, element) = array_nest(m, m.pointee(variable));
        let lengths = arrays.iter().map(|&array| m.length(array).filter(|_| !m.is_decorated(array.node())));
        let Some(mut lengths) = lengths.collect::<Option<Vec<_>>>() else { continue };
        let can_move = |&access: &Id| {
            let is_access = matches!(m.op(access), Op::Load | Op::Store | Op::AtomicIAdd);
            let path = m.path(m.arg(access, 0));
            let is_word = |&index: &Id| m.scalar(m.ty(index)).is_some_and(|scalar| scalar.width() == 32);
            is_access && m.root(m.arg(access, 0)) == variable && path.len() == lengths.len() && path.iter().all(is_word)
        };
        let is_word = m.scalar(element).is_some_and(|scalar| scalar.width() == 32);
        if !is_word || lengths.is_empty() || !accesses.iter().all(can_move) {
            continue;
        }
        let both = |&access: &Id| {
            let row = (strides(m, m.arg(access, 0), (BuiltIn::LocalInvocationId, Some(0))), size[0]);
            let all = size.into_iter().fold(1, u64::saturating_mul);
            [row, (strides(m, m.arg(access, 0), (BuiltIn::LocalInvocationIndex, None)), all)]
        };
        let strides: Vec<_> = accesses.iter().flat_map(both).collect();
        let (count, last) = (lengths.iter().product::<u64>(), lengths.len() - 1);
        let before = worst_conflict(&strides, &lengths, banks, false);
        // A flat array gets a word after each round of the banks, and a nested one after each row.
        lengths[last] += if last == 0 { lengths[0] / banks } else { 1 };
        let after = worst_conflict(&strides, &lengths, banks, last == 0);
        let left = room.checked_sub(4 * (lengths.iter().product::<u64>() - count));
        if let Some(left) = left.filter(|_| before >= MIN_CONFLICT && 4 * after <= before) {
            cx.did(m, accesses[0], "workgroup memory padded, so that neighbours use different banks");
            rewrite(m, variable, &accesses, &lengths, banks);
            replaced.insert(variable);
            room = left;
        }
    }
    m.remove_accessed_variables(&replaced)
}

/// How much each index of a pointer grows with an id, as far as that shows.
fn strides(m: &Module, pointer: Id, id: (BuiltIn, Option<usize>)) -> Vec<u32> {
    let stride = |index| {
        Linear::of(m, index).terms.iter().find(|term| built_in_read(m, term.0) == Some(id)).map_or(0, |term| term.1)
    };
    m.path(pointer).into_iter().map(stride).collect()
}

/// The most words that neighbours ask of one bank. Each access has its strides, and for how many invocations they hold.
fn worst_conflict(accesses: &[(Vec<u32>, u64)], lengths: &[u64], banks: u64, is_skewed: bool) -> u64 {
    let conflict = |(strides, width): &(Vec<u32>, u64)| {
        let add = |sum: u32, (&stride, &length): (&u32, &u64)| sum.wrapping_mul(length as u32).wrapping_add(stride);
        let stride = strides.iter().zip(lengths).fold(0, add).cast_signed().unsigned_abs();
        let words = (0..if stride == 0 { 1 } else { banks.min(*width).min(64) }).map(|x| x * u64::from(stride));
        let mut used: Vec<_> = words.map(|word| (word + u64::from(is_skewed) * (word / banks)) % banks).collect();
        used.sort_unstable();
        used.chunk_by(PartialEq::eq).map(|same| same.len() as u64).max()
    };
    accesses.iter().filter_map(conflict).max().unwrap_or(0)
}

fn rewrite(m: &mut Module, variable: Id, accesses: &[Id], lengths: &[u64], banks: u64) {
    let ty = lengths.iter().rfold(array_nest(m, m.pointee(variable)).1.node(), |ty, &length| {
        let length = m.uint(length as u32);
        m.declare(Op::TypeArray, Ty::NONE, &[ty, length], &[])
    });
    let (padded, uint) = (m.declare_beside(variable, ty), m.uint_type());
    m[padded].name = m[variable].name;
    for &access in accesses {
        let (mut path, mut build) = (m.path(m.arg(access, 0)), m.before(access));
        if let [index] = &mut path[..] {
            let plain = build.cast(uint, *index);
            let rounds = build.with_constant(Op::UDiv, plain, banks);
            *index = build.binary(Op::IAdd, plain, rounds);
        }
        let pointer = build.chain(padded, &path);
        m.set_arg(access, 0, pointer);
    }
}
