//! An estimate of how many registers a loop needs.

use rustc_hash::FxHashMap;

use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module};

/// Loops with more instructions are not measured.
const MAX_SIZE: usize = 4096;

/// The most registers that are live at once in a loop, for the values that it uses or makes. `None` for a huge loop.
pub fn pressure(m: &Module, construct: Id) -> Option<u32> {
    let size = m.size_within(construct, MAX_SIZE)?;
    // The first and last place at which each value is live. One from outside is live all round the loop.
    let mut lives = FxHashMap::with_capacity_and_hasher(size, Default::default());
    lives.extend(m.params(m.body(construct)).iter().map(|&param| (param, (0, 0))));
    let is_held = |value: &Id| !m.is_global(*value) && m.registers(m.ty(*value)) > 0;
    let mut place = 0;
    m.for_each_inside(construct, |inst| {
        for arg in m.args(inst).filter(is_held) {
            let life = lives.entry(arg).or_insert((0, size));
            life.1 = life.1.max(place);
        }
        if m.op(inst).is_construct() {
            let params = m.regions(inst).iter().chain([&inst]).flat_map(|&label| m.params(label));
            lives.extend(params.map(|&param| (param, (place, place))));
        } else if is_held(&inst) {
            lives.insert(inst, (place, place));
        }
        place += 1;
    });
    let mut changes = vec![0i64; size + 1];
    for (&value, &(first, last)) in &lives {
        let registers = i64::from(m.registers(m.ty(value)));
        changes[first] += registers;
        changes[last] -= registers;
    }
    let live = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live)
    });
    live.max().map(|most| most as u32)
}

/// How many registers the reads of one iteration of a loop fill.
pub fn loaded_registers(m: &Module, construct: Id) -> u32 {
    let reads = |inst: Id| {
        m.op(inst) != Op::Variable
            && matches!(m.rough_effect(inst), Effect::ReadOnly | Effect::Reads | Effect::Derivative)
    };
    m.find_inside(construct, reads).into_iter().map(|read| m.registers(m.ty(read))).sum()
}
