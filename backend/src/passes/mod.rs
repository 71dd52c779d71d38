//! The passes. Each is a function that returns whether it changed anything, and none imports another.

pub mod continues;
pub mod dce;
pub mod divide;
pub mod flatten;
pub mod gcm;
pub mod hoist;
pub mod in_place;
pub mod inline;
pub mod legalize;
pub mod localize;
pub mod lower;
pub mod memory;
pub mod merge_loads;
pub mod partial;
pub mod promote;
pub mod ranges;
pub mod recover;
pub mod rotate;
pub mod seal;
pub mod select_arrays;
pub mod simplify;
pub mod specialize;
pub mod split;
pub mod strength;
pub mod strip;
pub mod tables;
pub mod trim;
pub mod unbound;
pub mod unroll;
pub mod unswitch;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Aliasing;
use crate::ir::{Id, Module};
use crate::target::Target;
use crate::{Options, Remark};

/// What a pass gets beside the module.
pub struct Context<'a> {
    pub options: &'a Options,
    pub target: Target,
    /// Whether the module may be invalid until calls, variables and loops are gone that hide what Vulkan needs to see.
    pub is_legalizing: bool,
    /// The pass that is running.
    pub pass: &'static str,
    /// Set by a pass that usually leaves nothing for `simplify` to do, when this time it has.
    pub is_unsettled: bool,
    /// Each remark, with its subject if it says that something was not done.
    remarks: Vec<(Remark, Id)>,
    /// The latest remark of each pass on each subject.
    latest: FxHashMap<(&'static str, Id), usize>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, target: Target, is_legalizing: bool) -> Self {
        Context {
            options,
            target,
            is_legalizing,
            pass: "",
            is_unsettled: false,
            remarks: Vec::new(),
            latest: FxHashMap::default(),
        }
    }

    pub fn aliasing(&self) -> Aliasing {
        Aliasing { assume_none: self.options.assume_no_alias }
    }

    /// Remarks on what was done to an instruction.
    pub fn did(&mut self, m: &Module, subject: Id, message: impl Display) {
        self.remark(m, subject, &message, Id::NONE);
    }

    /// Remarks on what was not done. It stands only if it is the pass's last word on an instruction that remains.
    pub fn missed(&mut self, m: &Module, subject: Id, message: impl Display) {
        self.remark(m, subject, &message, subject);
    }

    fn remark(&mut self, m: &Module, subject: Id, message: &dyn Display, about: Id) {
        if self.options.remarks {
            self.latest.insert((self.pass, subject), self.remarks.len());
            self.remarks
                .push((Remark { pass: self.pass, place: m.place(subject), message: message.to_string() }, about));
        }
    }

    /// Makes the remarks so far stand with the instructions that took their subjects' places.
    pub fn move_remarks(&mut self, successor: impl Fn(Id) -> Id) {
        self.remarks.iter_mut().for_each(|(_, about)| *about = successor(*about));
        self.latest =
            self.latest.iter().map(|(&(pass, subject), &index)| ((pass, successor(subject)), index)).collect();
    }

    /// The remarks in order, without the repeats that copies of code give.
    pub fn into_remarks(self, m: &Module) -> Vec<Remark> {
        let mut seen = FxHashSet::default();
        let stands = |index: usize, pass, subject: Id| {
            subject.is_none() || (!m.is_removed(subject) && self.latest[&(pass, subject)] == index)
        };
        let standing =
            self.remarks.iter().enumerate().filter(|(index, (remark, about))| stands(*index, remark.pass, *about));
        let remarks = standing.map(|(_, (remark, _))| remark);
        remarks.filter(|remark| seen.insert((&remark.place, &remark.message))).cloned().collect()
    }
}
