//! An estimate of how many registers a loop needs.

use crate::grammar::Op;
use crate::ir::{Id, Module, Table};

/// Loops with more instructions are not measured.
const MAX_SIZE: u32 = 4096;

/// Measures one loop after another.
#[derive(Default)]
pub struct Pressure {
    /// For a value, the last place at which it is live. Each loop's places are above those of the loop before.
    ends: Table<u32>,
    start: u32,
    /// How many more registers are live at each place than at the one before.
    changes: Vec<i32>,
}

impl Pressure {
    /// The most registers that are live at once in a loop, for the values that it uses or makes.
    /// `None` for a huge loop.
    pub fn of(&mut self, m: &Module, construct: Id) -> Option<u32> {
        let Pressure { ends, start: last, changes } = self;
        let (start, end) = (*last + 1, last.checked_add(MAX_SIZE + 2)?);
        let (mut place, mut throughout) = (start, 0);
        *last = end;
        changes.clear();
        m.params(m.body(construct)).iter().for_each(|&param| ends[param] = start);
        let is_huge = m.any_inside(construct, &mut |inst| {
            changes.push(0);
            for arg in m.args(inst).filter(|&arg| !m.is_global(arg)) {
                let (until, registers) = (&mut ends[arg], m.registers(m.ty(arg)) as i32);
                if *until < start {
                    // A value from outside is live all round the loop.
                    (*until, throughout) = (end, throughout + registers);
                } else if *until < place {
                    changes[(*until - start) as usize] += registers;
                    changes[(place - start) as usize] -= registers;
                    *until = place;
                }
            }
            if m.op(inst).is_construct() {
                let params = m.regions(inst).iter().chain([&inst]).flat_map(|&label| m.params(label));
                params.for_each(|&param| ends[param] = place);
            }
            ends[inst] = place;
            place += 1;
            place - start > MAX_SIZE
        });
        let live = changes.iter().scan(throughout, |live, change| {
            *live += change;
            Some(*live)
        });
        live.max().filter(|_| !is_huge).map(|most| most as u32)
    }
}

/// How many registers the reads of one iteration of a loop fill.
pub fn loaded_registers(m: &Module, construct: Id) -> u32 {
    let mut registers = 0;
    m.for_each_inside(construct, |inst| {
        let reads = m.rough_effect(inst).is_read();
        registers += if reads && m.op(inst) != Op::Variable { m.registers(m.ty(inst)) } else { 0 };
    });
    registers
}
