//! What a run has seen.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;
use spirv::Op;

use crate::budget::{Budget, Meter};
use crate::code::Program;
use crate::module::Site;

/// The most findings that are kept.
const MAX_FINDINGS: usize = 200;

/// A kind of fault in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Kind {
    Race,
    Barrier,
    OutOfBounds,
    Misaligned,
    Undefined,
    /// A float from outside its function's domain.
    Domain,
    /// A derivative where a neighbour does not run.
    Derivative,
    SubgroupSize,
}

/// A fault at one place of a shader.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Finding {
    pub kind: Kind,
    /// Otherwise it is a warning.
    pub is_error: bool,
    /// `file:line`, if the module has lines.
    pub location: String,
    /// About the first time that it happened.
    pub message: String,
    /// How often it happened.
    pub count: u64,
    /// The same in every run of one job's shaders: the shader, and the one or two instructions.
    #[serde(skip)]
    pub place: (usize, [u32; 2]),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)?;
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}

/// Whether a block ran. Of two runs, the greater holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Reach {
    /// Constants alone keep it from running.
    Off,
    Missed,
    Ran,
}

/// A block that does more than jump on.
#[derive(Clone, Debug)]
pub struct Block {
    /// The shader, and the block's label.
    pub place: (usize, u32),
    /// Whether it ran.
    pub reach: Reach,
    /// Its instructions, without a `return` that has no value.
    pub size: usize,
    /// Its files and lines, unless it ran.
    pub lines: Vec<(String, u32)>,
}

/// Two values that a shader compares, or takes the least or the greatest of.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The shader, the instruction, and which of its comparisons.
    pub place: (usize, u32, u32),
    /// A bit each for less, equal and greater.
    pub seen: u8,
    /// The two when they were nearest.
    pub nearest: [f64; 2],
    /// Which of the two is a constant, and its bits.
    pub constant: Option<(usize, u64)>,
    /// Whether they are floats.
    pub is_float: bool,
}

/// What has run of one program.
#[derive(Clone)]
pub struct Trail {
    pub shader: usize,
    pub ran: Vec<bool>,
    pub watched: Vec<(u8, [f64; 2])>,
}

impl Trail {
    pub fn new(shader: usize, program: &Program) -> Trail {
        let watched = vec![(0, [0.0, f64::INFINITY]); program.watches.len()];
        Trail { shader, ran: vec![false; program.blocks.len()], watched }
    }

    pub fn blocks<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = Block> {
        let module = &program.module;
        program.blocks.iter().zip(&self.ran).filter_map(|(block, &ran)| {
            use Op::*;
            let is_idle = |op| matches!(op, Label | Line | NoLine | Branch | LoopMerge | SelectionMerge | Unreachable);
            let all = (block.sites[0]..=block.sites[1]).map(|site| module.at(site));
            let busy = all.filter(|instruction| !is_idle(instruction.op));
            busy.clone().next()?;
            let size = busy.clone().filter(|instruction| instruction.op != Return).count();
            let mut lines: Vec<_> = busy.filter(|_| !ran).filter_map(|instruction| instruction.line).collect();
            // A line that carries over from the block before counts only if there is no other.
            let has_own = lines.iter().any(|line| line.2);
            lines.retain(|line| line.2 == has_own);
            lines.dedup();
            Some(Block {
                place: (self.shader, module.at(block.sites[0]).id),
                reach: [[Reach::Missed, Reach::Off][usize::from(block.is_off)], Reach::Ran][usize::from(ran)],
                size,
                lines: lines.into_iter().map(|(file, line, _)| (module.text(file), line)).collect(),
            })
        })
    }

    pub fn comparisons(&self, program: &Program) -> Vec<Comparison> {
        let mut place = (self.shader, 0, 0);
        let all = program.watches.iter().zip(&self.watched).map(|(watch, &(seen, nearest))| {
            place = (self.shader, watch.site, if watch.site == place.1 { place.2 + 1 } else { 0 });
            Comparison { place, seen, nearest, constant: watch.constant, is_float: watch.num.is_float() }
        });
        all.filter(|comparison| comparison.seen != 0).collect()
    }
}

pub struct Log {
    pub meter: Meter,
    pub findings: Vec<Finding>,
    places: FxHashMap<(Kind, bool, usize, [Site; 2]), usize>,
    /// Whether to look for faults.
    pub checks: bool,
    /// The workgroups that ran, and all of them. In a draw they are rows of quads.
    pub groups: [u64; 2],
    /// Whether an earlier command ran only in part, so that memory may not hold what it should.
    pub is_unsure: bool,
}

impl Log {
    pub fn new(budget: Budget, checks: bool) -> Log {
        let (findings, places, groups, is_unsure) = Default::default();
        Log { meter: Meter::new(budget), findings, places, checks, groups, is_unsure }
    }

    /// Counts a finding again, and says whether it is a new one that should be added.
    pub fn is_new(&mut self, kind: Kind, is_error: bool, shader: usize, sites: [Site; 2]) -> bool {
        match self.places.get(&(kind, is_error, shader, sites)) {
            Some(&index) => self.findings[index].count += 1,
            // Warnings leave room for errors.
            None => return self.checks && self.findings.len() < MAX_FINDINGS / if is_error { 1 } else { 2 },
        }
        false
    }

    pub fn add(&mut self, mut finding: Finding) {
        self.places.insert((finding.kind, finding.is_error, finding.place.0, finding.place.1), self.findings.len());
        if self.is_unsure && std::mem::take(&mut finding.is_error) {
            finding.message += "; an earlier command ran only in part, which may be the cause";
        }
        self.findings.push(finding);
    }
}
