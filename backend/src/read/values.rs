//! Turns a function's DebugValue instructions into what each of its instructions knows.

use rustc_hash::FxHashMap;

use super::cfg::{Cfg, Note};
use crate::ir::{Bindings, Id, Module};

/// Each round takes news once round the loops. If there is news after these, no value outlives its block.
const MAX_ROUNDS: usize = 8;

pub fn spread(m: &mut Module, cfg: &mut Cfg, notes: &[Note]) {
    if notes.is_empty() {
        return;
    }
    let mut starts = FxHashMap::from_iter([(cfg.blocks[0].label, Bindings::default())]);
    if (0..MAX_ROUNDS).all(|_| round(m, cfg, notes, Some(&mut starts))) {
        round(m, cfg, notes, None);
    }
}

/// Returns whether less is known at the start of a block than was when it was gone through.
fn round(m: &mut Module, cfg: &mut Cfg, mut notes: &[Note], mut starts: Option<&mut FxHashMap<Id, Bindings>>) -> bool {
    let (mut has_news, mut used) = (false, FxHashMap::default());
    for (index, block) in cfg.blocks.iter_mut().enumerate() {
        let start = starts.as_ref().and_then(|starts| starts.get(&block.label).copied());
        let mut known = start.unwrap_or_default();
        used.insert(block.label, start);
        for place in block.phis.start..=block.insts.end {
            while let Some(note) = notes.first().filter(|note| note.block == index && note.before <= place) {
                (known, notes) = (assign(m, known, note), &notes[1..]);
            }
            match cfg.insts.get(place).filter(|_| place < block.insts.end) {
                Some(&inst) => m[inst].loc = m.with_values(m[inst].loc, known),
                None => block.loc = m.with_values(block.loc, known),
            }
        }
        let Some(starts) = starts.as_mut().filter(|_| start.is_some()) else { continue };
        for &label in &block.labels {
            let met = starts.get(&label).map_or(known, |&other| meet(m, known, other));
            starts.insert(label, met);
            has_news |= used.get(&label).is_some_and(|&start| start != Some(met));
        }
    }
    has_news
}

fn assign(m: &mut Module, known: Bindings, note: &Note) -> Bindings {
    let mut all = m.bindings(known).to_vec();
    all.retain(|&(piece, _)| !m.overlap(piece, note.piece));
    all.push((note.piece, note.value));
    m.intern_bindings(&all)
}

/// What is known on both of two ways.
fn meet(m: &mut Module, one: Bindings, other: Bindings) -> Bindings {
    let mut all = m.bindings(other).to_vec();
    all.retain(|pair| m.bindings(one).contains(pair));
    m.intern_bindings(&all)
}
