//! What a verdict covers: the blocks of the original that ran on the interpreter, over all sets of inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use spvhone_interp::{Block, Reach, Report};

/// The ranges of lines that are printed for one file.
const SHOWN: usize = 12;

/// How much of a shader ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The sets of inputs that count.
    pub sets: usize,
    /// The blocks that ran.
    pub ran: usize,
    /// Those that ran or could have.
    pub blocks: usize,
    /// Those that constants alone keep from running.
    pub switched_off: usize,
    /// By file, the lines with code that never ran.
    pub never_ran: BTreeMap<String, BTreeSet<u32>>,
    /// If a set was too long to interpret: the workgroups, or rows of quads, that were, and all of them.
    pub sampled: Option<[u64; 2]>,
    /// The share of the instructions that are in blocks that ran.
    #[serde(skip)]
    weight: f64,
}

impl Coverage {
    /// Whether a verdict says next to nothing of the shader.
    pub(crate) fn is_slight(&self) -> bool {
        3 * self.ran < self.blocks || self.weight < 1.0 / 3.0
    }

    /// Whether all ran but for early returns.
    pub(crate) fn is_whole(&self) -> bool {
        self.weight == 1.0
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { sets, ran, blocks, switched_off, .. } = *self;
        let share = (100 * ran).checked_div(blocks).unwrap_or(100);
        write!(
            f,
            "{ran} of {blocks} blocks ran ({share}%), on {sets} set{} of inputs",
            if sets == 1 { "" } else { "s" }
        )?;
        if let Some([ran, all]) = self.sampled {
            write!(f, ", of which one was interpreted only in {ran} of {all} workgroups or rows")?;
        }
        if switched_off > 0 {
            write!(f, "; constants switch off {switched_off} more")?;
        }
        for (index, (file, lines)) in self.never_ran.iter().enumerate() {
            let lines = Vec::from_iter(lines);
            let text =
                |run: &[&u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
            let ranges: Vec<_> = lines.chunk_by(|a, b| **a + 1 == **b).map(text).collect();
            let more = if ranges.len() > SHOWN { ",..." } else { "" };
            write!(
                f,
                "{} {file}:{}{more}",
                if index == 0 { "; never ran:" } else { "," },
                ranges[..ranges.len().min(SHOWN)].join(",")
            )?;
        }
        Ok(())
    }
}

/// Sums up the runs of the first so many shaders of a job.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    blocks: BTreeMap<(usize, u32), Block>,
    sets: usize,
    sampled: Option<[u64; 2]>,
}

impl Tally {
    pub fn add(&mut self, report: &Report, shaders: usize) {
        self.sets += 1;
        self.sampled = self.sampled.or((!report.is_complete).then_some(report.groups));
        for block in report.blocks.iter().filter(|block| block.place.0 < shaders) {
            if self.blocks.get(&block.place).is_none_or(|known| known.reach < block.reach) {
                self.blocks.insert(block.place, block.clone());
            }
        }
    }

    pub fn coverage(&self) -> Option<Coverage> {
        let with = |reach| self.blocks.values().filter(move |block| block.reach == reach);
        let [ran, missed] = [Reach::Ran, Reach::Missed].map(|reach| with(reach).map(|block| block.size).sum::<usize>());
        let mut never_ran = BTreeMap::<_, BTreeSet<_>>::new();
        self.blocks
            .values()
            .flat_map(|block| &block.lines)
            .for_each(|(file, line)| _ = never_ran.entry(file.clone()).or_default().insert(*line));
        (self.sets > 0).then(|| Coverage {
            sets: self.sets,
            ran: with(Reach::Ran).count(),
            blocks: with(Reach::Ran).count() + with(Reach::Missed).count(),
            switched_off: with(Reach::Off).count(),
            never_ran,
            sampled: self.sampled,
            weight: (ran + 1) as f64 / (ran + missed + 1) as f64,
        })
    }
}
