//! What a pass is, and what it gets beside the module.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Aliasing;
use crate::ir::{Id, Module, Table};
use crate::target::Target;
use crate::{Options, Remark};

bitflags::bitflags! {
    /// What a change may leave for the cleaning passes.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Litter: u8 {
        /// Instructions that fold, or that equal others.
        const FOLDABLE = 1;
        /// Code that no effect depends on.
        const DEAD = 2;
    }
}

/// A function that returns whether it changed the module, with what the pipeline needs to know of it.
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &mut Context) -> bool,
    pub may_apply: fn(&Module, &Context) -> bool,
    pub leaves: Litter,
    pub cleans: Litter,
}

impl Pass {
    pub const fn new(name: &'static str, run: fn(&mut Module, &mut Context) -> bool) -> Pass {
        Pass { name, run, may_apply: |_, _| true, leaves: Litter::all(), cleans: Litter::empty() }
    }

    /// Claims that the pass changes nothing unless a quick test holds. Debug builds run it anyway, to check that.
    pub const fn only_if(self, may_apply: fn(&Module, &Context) -> bool) -> Pass {
        Pass { may_apply, ..self }
    }

    /// Says that a change leaves no more than this.
    pub const fn leaves(self, leaves: Litter) -> Pass {
        Pass { leaves, ..self }
    }

    /// Says that the pass only removes this, and so has nothing to do until another has left some.
    pub const fn cleans(self, cleans: Litter) -> Pass {
        Pass { cleans, ..self }
    }
}

/// What a pass gets beside the module.
#[derive(Clone)]
pub struct Context<'a> {
    pub options: &'a Options,
    pub target: Target,
    /// Whether the module may be invalid until calls, variables and loops are gone that hide what Vulkan needs to see.
    pub is_legalizing: bool,
    /// The pass that is running.
    pub pass: &'static str,
    /// What the passes so far have left.
    pub litter: Litter,
    /// What the running pass leaves if it changes anything. It starts as [`Pass::leaves`], and the pass may know better.
    pub leaves: Litter,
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
            litter: Litter::all(),
            leaves: Litter::empty(),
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

    /// Gives the subjects their new ids. A remark whose subject has none is nobody's latest any more.
    pub fn move_remarks(&mut self, places: &Table<Id>) {
        self.remarks.iter_mut().for_each(|(_, about)| *about = places[*about].get().unwrap_or(*about));
        let moved = |(&(pass, subject), &index)| Some(((pass, Id::get(places[subject])?), index));
        self.latest = self.latest.iter().filter_map(moved).collect();
    }

    /// The remarks in order, without the repeats that copies of code give.
    pub fn into_remarks(self, m: &Module) -> Vec<Remark> {
        let mut seen = FxHashSet::default();
        let stands = |index: usize, pass, subject: Id| {
            subject.is_none() || (self.latest.get(&(pass, subject)) == Some(&index) && !m.is_removed(subject))
        };
        let standing =
            self.remarks.iter().enumerate().filter(|(index, (remark, about))| stands(*index, remark.pass, *about));
        let remarks = standing.map(|(_, (remark, _))| remark);
        remarks.filter(|remark| seen.insert((&remark.place, &remark.message))).cloned().collect()
    }
}
