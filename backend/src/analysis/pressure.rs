//! An estimate of how many registers a loop needs.

use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module, Table};

/// Loops with more instructions are not measured.
const MAX_SIZE: usize = 4096;

/// Measures one loop after another.
#[derive(Default)]
pub struct Pressure {
    /// For a value, the last place at which it is live. Each loop's places are above those of the loop before.
    ends: Table<u32>,
    start: u32,
}

impl Pressure {
    /// The most registers that are live at once in a loop, for the values that it uses or makes.
    /// `None` for a huge loop.
    pub fn of(&mut self, m: &Module, construct: Id) -> Option<u32> {
        let (start, size) = (self.start + 1, m.size_within(construct, MAX_SIZE)?);
        let (end, mut place) = (start.checked_add(size as u32 + 1)? - 1, start);
        self.start = end;
        // How many more registers are live at each place than at the one before.
        let mut changes = vec![0i32; size + 1];
        let ends = &mut self.ends;
        m.params(m.body(construct)).iter().for_each(|&param| ends[param] = start);
        m.for_each_inside(construct, |inst| {
            for arg in m.args(inst).filter(|&arg| !m.is_global(arg)) {
                // A value from outside is live all round the loop.
                let (from, to) = if ends[arg] < start { (start, end) } else { (ends[arg], place) };
                if from < to {
                    let registers = m.registers(m.ty(arg)) as i32;
                    changes[(from - start) as usize] += registers;
                    changes[(to - start) as usize] -= registers;
                    ends[arg] = to;
                }
            }
            if m.op(inst).is_construct() {
                let params = m.regions(inst).iter().chain([&inst]).flat_map(|&label| m.params(label));
                params.for_each(|&param| ends[param] = place);
            }
            ends[inst] = place;
            place += 1;
        });
        let live = changes.into_iter().scan(0, |live, change| {
            *live += change;
            Some(*live)
        });
        live.max().map(|most| most as u32)
    }
}

/// How many registers the reads of one iteration of a loop fill.
pub fn loaded_registers(m: &Module, construct: Id) -> u32 {
    let reads = |inst: Id| {
        m.op(inst) != Op::Variable
            && matches!(m.rough_effect(inst), Effect::ReadOnly | Effect::Reads | Effect::Derivative)
    };
    m.find_inside(construct, reads).into_iter().map(|read| m.registers(m.ty(read))).sum()
}
