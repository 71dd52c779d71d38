//! The pass order of each level.

use std::time::Instant;

use spirv::Capability;

use crate::analysis::{Locals, feeding_invariant_outputs};
use crate::grammar::Op;
use crate::ir::{self, Legality, Module, is_scattered, repack};
use crate::passes::{self, Context};
use crate::target::Target;
use crate::{Error, Level, Optimized, Options, PassRun, write};

#[derive(Clone, Copy)]
struct Pass {
    name: &'static str,
    run: fn(&mut Module, &mut Context) -> bool,
}

macro_rules! passes {
    ($($constant:ident $name:literal $run:path,)*) => {
        $(const $constant: Pass = Pass { name: $name, run: $run };)*
        const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    INLINE "inline" passes::inline::inline,
    LOCALIZE "localize" passes::localize::localize,
    TABLES "tables" passes::tables::tables,
    SPLIT "split" passes::split::split,
    PROMOTE "promote" passes::promote::promote,
    READ_IN_PLACE "read-in-place" passes::in_place::read_in_place,
    SIMPLIFY "simplify" passes::simplify::simplify,
    DCE "dce" passes::dce::dce,
    MEMORY "memory" passes::memory::memory,
    HOIST "hoist" passes::hoist::hoist,
    UNROLL "unroll" passes::unroll::unroll,
    RECOVER_LOOPS "recover-loops" passes::recover::recover_loops,
    UNBOUND "unbound" passes::unbound::unbound,
    REMOVE_CONTINUES "remove-continues" passes::continues::remove_continues,
    GCM "gcm" passes::gcm::gcm,
    RANGES "ranges" passes::ranges::ranges,
    SELECT_ARRAYS "select-arrays" passes::select_arrays::select_arrays,
    FLATTEN "flatten" passes::flatten::flatten,
    DIVIDE "divide" passes::divide::divide,
    UNSWITCH "unswitch" passes::unswitch::unswitch,
    PARTIAL_UNROLL "partial-unroll" passes::partial::partial_unroll,
    REDUCE_STRENGTH "reduce-strength" passes::strength::reduce_strength,
    ROTATE "rotate" passes::rotate::rotate,
    SEAL_EXITS "seal-exits" passes::seal::seal_exits,
    MERGE_LOADS "merge-loads" passes::merge_loads::merge_loads,
    TRIM_BLOCKS "trim-blocks" passes::trim::trim_blocks,
}

/// Unrolling one level of a nest makes the next level's count known. This many levels are followed.
const UNROLL_ROUNDS: usize = 4;
const LEGALIZING_ROUNDS: usize = 16;

/// The names that [`Options::passes`] takes.
pub fn pass_names() -> Vec<&'static str> {
    PASSES.iter().map(|pass| pass.name).collect()
}

fn pass_named(name: &str) -> Option<Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name)
}

/// Checks that the options name only what exists.
pub fn check(options: &Options) -> Result<(), Error> {
    let printed = options.print_after.iter().filter(|&name| name != "all");
    let mut named = options.passes.iter().flatten().chain(&options.without).chain(printed);
    match named.find(|&name| pass_named(name).is_none()) {
        Some(name) => Err(Error::Usage(format!("there is no pass \"{name}\"; there are {}", pass_names().join(", ")))),
        None => Target::new(options).map(drop),
    }
}

pub fn run(mut m: Module, mut warnings: Vec<String>, options: &Options) -> Result<Optimized, Error> {
    passes::specialize::set_push_constants(&mut m, options)?;
    if !options.spec_constants.is_empty() && !options.freeze_spec_constants {
        passes::specialize::Folder::fold_reads(&mut m);
    }
    let legality = if options.level == Level::Legalize { Legality::Illegal } else { m.legality };
    let must_legalize = legality == Legality::Illegal && options.passes.is_none();
    if must_legalize {
        passes::legalize::begin(&mut m);
    }
    let mut runner = Runner {
        cx: Context::new(options, Target::new(options)?, legality != Legality::Legal),
        m,
        runs: Vec::with_capacity(48),
        fault: None,
        owes_simplify: false,
        owes_dce: false,
    };
    match (&options.passes, options.level) {
        (Some(names), _) => names.iter().filter_map(|name| pass_named(name)).for_each(|pass| _ = runner.pass(pass)),
        (None, Level::Legalize) => runner.legalize(),
        (None, _) => runner.optimize(),
    }
    let Runner { mut m, cx, runs, fault, .. } = runner;
    let (ir, remarks) = (options.print_ir.then(|| ir::print(&m)), cx.into_remarks(&m));
    fault.map_or(Ok(()), Err)?;
    if must_legalize && options.pass_limit.is_none_or(|limit| runs.len() < limit) {
        passes::legalize::end(&m)?;
    }
    passes::strip::strip(&mut m, options);
    passes::lower::lower(&mut m, options.level == Level::Size);
    ir::verify(&m).map_err(Error::Internal)?;
    let (mut words, dropped) = write::write(&m)?;
    if options.trim_capabilities {
        words = write::trim_capabilities(&words, |_| true)?;
    } else if must_legalize && m.has_capability(Capability::ImageGatherExtended) {
        // Front ends declare it for offsets that are not yet constants.
        words = write::trim_capabilities(&words, |capability| capability == Capability::ImageGatherExtended)?;
    }
    warnings.extend(dropped);
    Ok(Optimized { words, warnings, remarks, runs, ir })
}

struct Runner<'a> {
    m: Module,
    cx: Context<'a>,
    runs: Vec<PassRun>,
    fault: Option<Error>,
    /// Cleaning that is put off until `sweep`, because the passes between gain nothing by it.
    owes_simplify: bool,
    owes_dce: bool,
}

impl Runner<'_> {
    fn optimize(&mut self) {
        // Fixed constants switch features off, and those need not be inlined.
        if self.cx.options.sets_constants() {
            self.pass(SIMPLIFY);
        }
        self.open_up();
        self.repack();
        let had_constructs = self.m.has_constructs();
        if self.has_loops() {
            self.straighten_loops();
            self.repack();
        }
        if self.cx.target.select_array > 0 && self.pass(SELECT_ARRAYS) {
            self.make_values();
            self.clean();
            self.sweep();
        }
        self.owes_simplify |= self.pass(MEMORY);
        if self.pass(RANGES) {
            self.clean();
        }
        if self.has_loops() && self.pass(HOIST) {
            self.make_values();
            self.owes_simplify = true;
        }
        self.owes_simplify |= self.any(&[DIVIDE, FLATTEN]);
        self.sweep();
        if had_constructs {
            self.pass(GCM);
        }
        if self.has_loops() {
            self.copy_loops();
        }
        self.owes_simplify |= self.pass(MERGE_LOADS);
        self.sweep();
        if self.cx.options.level == Level::Size {
            self.pass(TRIM_BLOCKS);
        } else if self.has_loops() {
            self.finish_loops();
        }
    }

    fn legalize(&mut self) {
        self.open_up();
        self.unroll();
        self.sweep();
    }

    /// Takes away the calls and the variables that hide values.
    fn open_up(&mut self) {
        self.any(&[INLINE, LOCALIZE]);
        self.make_values();
        self.clean();
        self.remove_dead();
        self.settle();
        self.read_in_place();
    }

    fn read_in_place(&mut self) {
        if self.pass(READ_IN_PLACE) {
            self.clean();
            self.remove_dead();
            self.settle();
        }
    }

    /// Undoes what front ends do to loops, and unrolls them.
    fn straighten_loops(&mut self) {
        if (self.pass(RECOVER_LOOPS) && self.cx.is_unsettled) | self.pass(REMOVE_CONTINUES) {
            self.clean();
        }
        if self.pass(UNBOUND) {
            self.clean();
            self.remove_dead();
        }
        self.unroll();
    }

    fn copy_loops(&mut self) {
        if self.pass(UNSWITCH) {
            self.clean();
        }
        if self.cx.target.partial_factor.max(self.cx.target.predicated_factor) > 1 && self.pass(PARTIAL_UNROLL) {
            self.clean();
            self.unroll();
            self.sweep();
            self.any(&[MEMORY, GCM]);
        }
    }

    /// Gives loops the form that the target's drivers do best with.
    fn finish_loops(&mut self) {
        self.owes_simplify |= self.pass(REDUCE_STRENGTH) | (self.cx.target.rotate_size > 0 && self.pass(ROTATE));
        self.sweep();
        self.pass(RECOVER_LOOPS);
        if self.cx.target.seal_exits > 0 {
            self.pass(SEAL_EXITS);
        }
    }

    fn unroll(&mut self) {
        let rounds = if self.cx.is_legalizing { LEGALIZING_ROUNDS } else { UNROLL_ROUNDS };
        for _ in 0..rounds {
            if !self.pass(UNROLL) {
                break;
            }
            self.clean();
            self.settle();
            self.read_in_place();
        }
    }

    /// Promotes the variables whose indices or branches cleaning has made constant.
    fn settle(&mut self) {
        for _ in 0..3 {
            if !self.make_values() {
                break;
            }
            self.clean();
            self.remove_dead();
        }
    }

    /// Code without constructs is walked too seldom to repay the copy.
    fn repack(&mut self) {
        if is_scattered(&self.m) && self.m.has_constructs() {
            let copies = repack(&mut self.m);
            self.cx.move_remarks(|subject| copies.get(subject));
        }
    }

    fn make_values(&mut self) -> bool {
        self.m.local_variables().next().is_some()
            && self.pass(TABLES) | (Locals::may_be_static(&self.m) && self.any(&[SPLIT, PROMOTE]))
    }

    fn clean(&mut self) {
        self.pass(SIMPLIFY);
        if self.cx.is_unsettled {
            self.pass(SIMPLIFY);
        }
        (self.owes_simplify, self.owes_dce) = (false, true);
    }

    fn remove_dead(&mut self) {
        self.owes_simplify |= !self.is_straight() && self.pass(DCE);
        self.owes_dce = false;
    }

    /// Does all the cleaning that was put off.
    fn sweep(&mut self) {
        if self.owes_simplify {
            self.clean();
        }
        if self.owes_dce {
            self.remove_dead();
        }
        if std::mem::take(&mut self.owes_simplify) {
            self.pass(SIMPLIFY);
        }
    }

    /// Whether there is only one run of instructions without own memory, in which `simplify` leaves nothing dead.
    fn is_straight(&self) -> bool {
        let has_own = || self.m.with_op(Op::Variable).any(|variable| self.m.is_own(variable));
        self.m.functions.len() == 1 && !self.m.has_constructs() && !has_own()
    }

    fn has_loops(&self) -> bool {
        self.m.all_loops().next().is_some()
    }

    fn any(&mut self, passes: &[Pass]) -> bool {
        passes.iter().fold(false, |changed, &pass| self.pass(pass) | changed)
    }

    /// Runs a pass unless the options leave it out. Returns whether it changed anything.
    fn pass(&mut self, Pass { name, run }: Pass) -> bool {
        let options = self.cx.options;
        let is_over = self.fault.is_some() || options.pass_limit.is_some_and(|limit| self.runs.len() >= limit);
        if is_over || options.without.iter().any(|left| left == name) {
            return false;
        }
        let start = options.time_passes.then(Instant::now);
        (self.cx.pass, self.cx.is_unsettled) = (name, false);
        if self.m.has_invariant {
            self.m.fixed = feeding_invariant_outputs(&self.m);
        }
        let changed = run(&mut self.m, &mut self.cx);
        let time = start.map(|start| start.elapsed()).unwrap_or_default();
        if cfg!(debug_assertions) && changed {
            self.fault = ir::verify(&self.m).err().map(|fault| Error::Internal(format!("after {name}, {fault}")));
        }
        let is_printed = options.print_after.iter().any(|printed| printed == name || printed == "all");
        self.runs.push(PassRun { name, changed, time, ir: is_printed.then(|| ir::print(&self.m)) });
        changed
    }
}
