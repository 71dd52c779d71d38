//! The pass order of each level.

use std::time::Instant;

use crate::grammar::Op;
use crate::ir::{self, Module};
use crate::passes::{self, Context};
use crate::target::Target;
use crate::{Error, Level, Optimized, Options, PassRun, write};

type Pass = fn(&mut Module, &mut Context) -> bool;

const PASSES: &[(&str, Pass)] = &[
    ("inline", passes::inline::inline),
    ("localize", passes::localize::localize),
    ("tables", passes::tables::tables),
    ("split", passes::split::split),
    ("promote", passes::promote::promote),
    ("simplify", passes::simplify::simplify),
    ("dce", passes::dce::dce),
    ("memory", passes::memory::memory),
    ("hoist", passes::hoist::hoist),
    ("unroll", passes::unroll::unroll),
    ("recover-loops", passes::recover::recover_loops),
    ("unbound", passes::unbound::unbound),
    ("remove-continues", passes::continues::remove_continues),
    ("gcm", passes::gcm::gcm),
    ("ranges", passes::ranges::ranges),
    ("select-arrays", passes::select_arrays::select_arrays),
    ("flatten", passes::flatten::flatten),
    ("divide", passes::divide::divide),
    ("unswitch", passes::unswitch::unswitch),
    ("partial-unroll", passes::partial::partial_unroll),
    ("reduce-strength", passes::strength::reduce_strength),
    ("rotate", passes::rotate::rotate),
    ("seal-exits", passes::seal::seal_exits),
    ("merge-loads", passes::merge_loads::merge_loads),
];

/// Unrolling one level of a nest makes the next level's count known. This many levels are followed.
const UNROLL_ROUNDS: usize = 4;

/// The names that [`Options::passes`] takes.
pub fn pass_names() -> Vec<&'static str> {
    PASSES.iter().map(|&(name, _)| name).collect()
}

/// Checks that the options name only what exists.
pub fn check(options: &Options) -> Result<(), Error> {
    let printed = options.print_after.iter().filter(|&name| name != "all");
    let mut named = options.passes.iter().flatten().chain(&options.without).chain(printed);
    match named.find(|&name| PASSES.iter().all(|(known, _)| known != name)) {
        Some(name) => Err(Error::Usage(format!("there is no pass \"{name}\"; there are {}", pass_names().join(", ")))),
        None => Target::new(options).map(drop),
    }
}

pub fn run(mut m: Module, mut warnings: Vec<String>, options: &Options) -> Result<Optimized, Error> {
    passes::specialize::set_push_constants(&mut m, options)?;
    let mut runner = Runner { cx: Context::new(&m, options, Target::new(options)?), m, runs: Vec::new(), fault: None };
    match (&options.passes, options.level) {
        (Some(names), _) => names.iter().for_each(|name| _ = runner.pass(name)),
        (None, Level::Legalize) => runner.legalize(),
        (None, _) => runner.optimize(),
    }
    let Runner { mut m, cx, runs, fault } = runner;
    let (ir, remarks) = (options.print_ir.then(|| ir::print(&m)), cx.into_remarks(&m));
    fault.map_or(Ok(()), Err)?;
    passes::strip::strip(&mut m, options);
    passes::lower::lower(&mut m, options.level == Level::Size);
    ir::verify(&m).map_err(Error::Internal)?;
    let (words, dropped) = write::write(&m)?;
    warnings.extend(dropped);
    Ok(Optimized { words, warnings, remarks, runs, ir })
}

struct Runner<'a> {
    m: Module,
    cx: Context<'a>,
    runs: Vec<PassRun>,
    fault: Option<Error>,
}

impl Runner<'_> {
    fn optimize(&mut self) {
        // Fixed constants switch features off, and those need not be inlined.
        if self.cx.options.sets_constants() {
            self.pass("simplify");
        }
        self.any(&["inline", "localize"]);
        self.make_values();
        self.settle();
        if self.has_loops() {
            if self.any(&["recover-loops", "remove-continues"]) {
                self.clean();
            }
            if self.pass("unbound") {
                self.clean();
            }
            self.unroll();
        }
        if self.cx.target.select_array > 0 && self.pass("select-arrays") {
            self.make_values();
            self.clean();
        }
        if self.any(&["memory", "ranges"]) {
            self.clean();
        }
        if self.has_loops() && self.pass("hoist") {
            self.pass("promote");
            self.clean();
        }
        if self.any(&["divide", "flatten"]) {
            self.clean();
        }
        if self.m.has_op(Op::is_construct) {
            self.pass("gcm");
        }
        if self.has_loops() {
            if self.pass("unswitch") {
                self.clean();
            }
            if self.pass("partial-unroll") {
                self.clean();
                self.unroll();
                self.any(&["memory", "gcm"]);
            }
        }
        if self.pass("merge-loads") {
            self.clean();
        }
        if self.has_loops() && self.cx.options.level != Level::Size {
            if self.any(&["reduce-strength", "rotate"]) {
                self.clean();
            }
            self.pass("recover-loops");
            if self.cx.target.seal_exits > 0 {
                self.pass("seal-exits");
            }
        }
    }

    fn legalize(&mut self) {
        self.any(&["inline", "localize"]);
        self.make_values();
        self.settle();
        self.unroll();
    }

    fn unroll(&mut self) {
        for _ in 0..UNROLL_ROUNDS {
            if !self.pass("unroll") {
                break;
            }
            self.settle();
        }
    }

    /// Cleans up, and then promotes the variables whose indices or branches that made constant.
    fn settle(&mut self) {
        self.clean();
        for _ in 0..3 {
            if !self.make_values() {
                break;
            }
            self.clean();
        }
    }

    fn make_values(&mut self) -> bool {
        self.m.local_variables().next().is_some() && self.any(&["tables", "split", "promote"])
    }

    fn clean(&mut self) {
        self.pass("simplify");
        if self.pass("dce") || self.cx.is_unsettled {
            self.pass("simplify");
        }
    }

    fn has_loops(&self) -> bool {
        self.m.has_op(|op| op == Op::Loop)
    }

    fn any(&mut self, names: &[&str]) -> bool {
        names.iter().fold(false, |changed, name| self.pass(name) | changed)
    }

    /// Runs a pass unless the options leave it out. Returns whether it changed anything.
    fn pass(&mut self, name: &str) -> bool {
        let options = self.cx.options;
        let is_over = self.fault.is_some() || options.pass_limit.is_some_and(|limit| self.runs.len() >= limit);
        let found = PASSES.iter().find(|(known, _)| *known == name);
        let Some(&(name, pass)) = found.filter(|_| !is_over && !options.without.iter().any(|left| left == name)) else {
            return false;
        };
        let start = Instant::now();
        self.cx.pass = name;
        let changed = pass(&mut self.m, &mut self.cx);
        let time = start.elapsed();
        if cfg!(debug_assertions) && changed {
            self.fault = ir::verify(&self.m).err().map(|fault| Error::Internal(format!("after {name}, {fault}")));
        }
        let is_printed = options.print_after.iter().any(|printed| printed == name || printed == "all");
        self.runs.push(PassRun { name, changed, time, ir: is_printed.then(|| ir::print(&self.m)) });
        changed
    }
}
