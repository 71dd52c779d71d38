//! Follows a list of steps.

use std::time::Instant;

use crate::analysis::feeding_invariant_outputs;
use crate::ir::{self, Module, compact, is_sparse};
use crate::pass::{Context, Litter, Pass};
use crate::{Error, PassRun};

/// A step *stirs* the module if one of its passes leaves litter.
pub enum Step {
    /// The pass, unless it is known to have nothing to do.
    Run(Pass),
    All(&'static [Step]),
    /// The first steps, and the others if those stirred.
    Then(&'static [Step], &'static [Step]),
    /// The step for as long as it stirs, at most this often.
    Repeat(fn(&Context) -> usize, &'static Step),
    When(fn(&Module, &Context) -> bool, &'static [Step]),
}

pub struct Runner<'a> {
    pub m: Module,
    pub cx: Context<'a>,
    pub runs: Vec<PassRun>,
    /// What a debug build's checks found. No pass runs after it.
    pub fault: Option<Error>,
}

impl<'a> Runner<'a> {
    pub fn new(m: Module, cx: Context<'a>) -> Self {
        Runner { m, cx, runs: Vec::with_capacity(48), fault: None }
    }

    /// Returns whether any step stirred.
    pub fn follow(&mut self, steps: &[Step]) -> bool {
        steps.iter().fold(false, |stirred, step| self.step(step) | stirred)
    }

    fn step(&mut self, step: &Step) -> bool {
        match *step {
            Step::Run(ref pass) => self.is_needed(pass) && self.run(pass),
            Step::All(steps) => self.follow(steps),
            Step::Then(first, others) => self.follow(first) && (self.follow(others) | true),
            Step::Repeat(most, step) => (0..most(&self.cx)).take_while(|_| self.step(step)).count() > 0,
            Step::When(holds, steps) => holds(&self.m, &self.cx) && self.follow(steps),
        }
    }

    fn is_needed(&mut self, pass: &Pass) -> bool {
        if !pass.cleans.is_empty() && !self.cx.litter.intersects(pass.cleans) {
            return false;
        }
        if (pass.may_apply)(&self.m, &self.cx) {
            return true;
        }
        if cfg!(debug_assertions) && self.is_allowed(pass) && apply(pass, &mut self.m.clone(), &mut self.cx.clone()) {
            self.fault = Some(Error::Internal(format!("{} applies where it claims that it cannot", pass.name)));
        }
        self.cx.litter -= pass.cleans;
        false
    }

    fn is_allowed(&self, pass: &Pass) -> bool {
        let options = self.cx.options;
        let is_over = self.fault.is_some() || options.pass_limit.is_some_and(|limit| self.runs.len() >= limit);
        !is_over && !options.without.iter().any(|left| left == pass.name)
    }

    /// Runs a pass unless the options leave it out. Returns whether it stirred.
    pub fn run(&mut self, pass: &Pass) -> bool {
        if !self.is_allowed(pass) {
            return false;
        }
        let (options, name) = (self.cx.options, pass.name);
        let start = options.time_passes.then(Instant::now);
        let changed = apply(pass, &mut self.m, &mut self.cx);
        if changed {
            self.m.settle_values();
            if is_sparse(&self.m) {
                self.cx.move_remarks(&compact(&mut self.m));
            }
        }
        let time = start.map(|start| start.elapsed()).unwrap_or_default();
        if cfg!(debug_assertions) && changed {
            self.fault = ir::verify(&self.m).err().map(|fault| Error::Internal(format!("after {name}, {fault}")));
        }
        let is_printed = options.print_after.iter().any(|printed| printed == name || printed == "all");
        self.runs.push(PassRun { name, changed, time, ir: is_printed.then(|| ir::print(&self.m)) });
        let left = if changed { self.cx.leaves } else { Litter::empty() };
        self.cx.litter = (self.cx.litter - pass.cleans) | left;
        !left.is_empty()
    }
}

fn apply(pass: &Pass, m: &mut Module, cx: &mut Context) -> bool {
    (cx.pass, cx.leaves) = (pass.name, pass.leaves);
    if m.has_invariant {
        m.fixed = feeding_invariant_outputs(m);
    }
    (pass.run)(m, cx)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::target::Target;

    const STIR: Pass = Pass::new("stir", |_, _| true);
    const IDLE: Pass = Pass::new("idle", |_, _| false);
    const TIDY: Pass = Pass::new("tidy", |_, _| true).leaves(Litter::empty());
    const CLEAN: Pass = Pass::new("clean", |_, _| true).cleans(Litter::FOLDABLE).leaves(Litter::empty());

    fn follow(steps: &[Step]) -> (String, Option<Error>) {
        let options = Options::default();
        let cx = Context::new(&options, Target::new(&options).unwrap(), false);
        let mut runner = Runner::new(Module::new(0x1_0000, 0, &[]), cx);
        runner.follow(steps);
        (runner.runs.iter().map(|run| run.name).collect::<Vec<_>>().join(" "), runner.fault)
    }

    #[test]
    fn cleaning_waits_for_litter() {
        let steps = [CLEAN, CLEAN, IDLE, TIDY, CLEAN, STIR, CLEAN].map(Step::Run);
        assert_eq!(follow(&steps).0, "clean idle tidy stir clean");
    }

    #[test]
    fn only_a_step_that_stirs_is_followed_up() {
        const STEPS: &[Step] = &[
            Step::Then(&[Step::Run(TIDY)], &[Step::Run(STIR)]),
            Step::Repeat(|_| 2, &Step::Then(&[Step::Run(STIR)], &[Step::Run(IDLE)])),
            Step::Repeat(|_| 2, &Step::Run(IDLE)),
        ];
        assert_eq!(follow(STEPS).0, "tidy stir idle stir idle idle");
    }

    #[test]
    #[cfg(debug_assertions)]
    fn a_false_claim_is_a_fault() {
        assert!(follow(&[Step::Run(IDLE.only_if(|_, _| false))]).1.is_none());
        let (runs, fault) = follow(&[Step::Run(STIR.only_if(|_, _| false)), Step::Run(IDLE)]);
        assert!(runs.is_empty() && fault.unwrap().to_string().contains("stir applies where it claims"));
    }
}
