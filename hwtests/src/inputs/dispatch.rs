//! How far a dispatch should reach, and which of its invocations to interpret.

use std::collections::BTreeSet;

use super::Noise;
use super::probe::{Invocation, Trace};

/// The workgroups along an axis that every device allows.
const MAX_GROUPS: u32 = 65535;

/// How many workgroups along an axis have something to do.
///
/// Where the shader does not guard the axis, they cover `scale` items, halved `halvings` times.
pub(super) fn reach(
    axis: usize,
    size: [u32; 3],
    scale: u64,
    halvings: u32,
    run: &mut impl FnMut(Invocation) -> Trace,
) -> u32 {
    let mut corner = |index: u32, count: u32, last: bool| {
        let along = |value, others| std::array::from_fn(|a| if a == axis { value } else { others });
        run(Invocation {
            groups: along(count, 1),
            group: along(index, 0),
            local: size.map(|n| if last { n - 1 } else { 0 }),
        })
    };
    let first = [false, true].map(|last| corner(0, 2, last));
    if !first[0].finished || [0, 1].iter().all(|&i| corner(1, 2, i == 1).footprint == first[i].footprint) {
        return 1;
    }
    // Stores that hang on guessed values may not show; a shader that has only those is judged by its loads.
    let by_stores = first.iter().any(|trace| trace.wrote);
    let known = first[0].faults.len().max(first[1].faults.len());
    let mut is_busy = |index: u32| {
        let busy = |trace: &Trace| if by_stores { trace.wrote } else { trace.lengths.iter().any(|&length| length > 0) };
        let [start, end] = [false, true].map(|last| corner(index, index + 1, last));
        (busy(&start) || busy(&end)) && start.faults.len().max(end.faults.len()) <= known
    };
    // Several, since some kernels leave workgroups idle in a pattern.
    if is_busy(MAX_GROUPS - 1) || is_busy(0xaaaa) || is_busy(0x5555) {
        return (scale / u64::from(size[axis])).checked_shr(halvings).unwrap_or(0).clamp(1, MAX_GROUPS.into()) as u32;
    }
    // The likeliest answer first: each busy invocation is dear to interpret.
    let likely = scale.div_ceil(size[axis].into()).min(0x5555) as u32;
    let (mut busy, mut idle) = match (is_busy(likely - 1), is_busy(likely)) {
        (_, true) => (likely, 0x5555),
        (true, false) => (likely - 1, likely),
        (false, false) => (0, likely),
    };
    while idle > busy + 1 {
        let middle = busy.midpoint(idle);
        if is_busy(middle) { busy = middle } else { idle = middle }
    }
    busy + 1
}

/// The corners, one step of the scale and of each power of two along each axis, and a few more. Indices are mostly sums
/// of ids times such numbers here, so if any two invocations store to one place, two of these do.
pub(super) fn samples(groups: [u32; 3], size: [u32; 3], scale: u64) -> Vec<Invocation> {
    let (last_group, last_local) = (groups.map(|n| n - 1), size.map(|n| n - 1));
    let mut all = vec![([0; 3], [0; 3]), (last_group, last_local), (last_group, [0; 3]), ([0; 3], last_local)];
    for axis in (0..3).filter(|&axis| scale / u64::from(size[axis]) < groups[axis].into()) {
        let along = |value: u64| std::array::from_fn(|a| if a == axis { value as u32 } else { 0 });
        all.push((along(scale / u64::from(size[axis])), along(scale % u64::from(size[axis]))));
    }
    for (power, axis) in (0..16).flat_map(|power| (0..3).map(move |axis| (power, axis))) {
        let step = std::array::from_fn(|a| u32::from(a == axis) << power);
        all.extend((step[axis] < groups[axis]).then_some((step, [0; 3])));
        all.extend((step[axis] < size[axis]).then_some(([0; 3], step)));
    }
    let within =
        |key, sides: [u32; 3]| std::array::from_fn(|a| (Noise::new(key).bits(a as u64) % u64::from(sides[a])) as u32);
    all.extend((0..8).map(|key| (within(key, groups), within(!key, size))));
    let mut seen = BTreeSet::new();
    all.into_iter().map(|(group, local)| Invocation { groups, group, local }).filter(|&one| seen.insert(one)).collect()
}
