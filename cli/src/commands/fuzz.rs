//! `spvhone fuzz`: generated programs, run before and after optimization.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use spvhone_hwtests::fuzz::{Case, Finding, Outcome as Checked, QUICK_COUNT, QUICK_SIZE};
use spvhone_hwtests::reduce::Fault;
use spvhone_hwtests::{Error, Executor, Setup, isolate};

use super::reduce;
use crate::exit::{Outcome, Status};
use crate::guard::{self, Kind};
use crate::suite::SuiteFlags;
use crate::{console, flags};

/// How many of the seeds that are skipped for one cause are named.
const LISTED_SEEDS: usize = 20;

#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.default_value("10")))]
pub struct Args {
    /// The first program's seed; the next has the seed after it
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How many programs
    #[arg(long, value_name = "N", default_value_t = QUICK_COUNT, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// About how many statements a program has
    #[arg(long, value_name = "N", default_value_t = QUICK_SIZE, value_parser = clap::value_parser!(u32).range(1..=500))]
    size: u32,
    /// An index, or part of a name [default: a real GPU where there is one]
    #[arg(long)]
    device: Option<String>,
    /// The device that tells a driver's fault from the optimizer's where the interpreter cannot [default: any with another driver]
    #[arg(long, value_name = "DEVICE")]
    second_device: Option<String>,
    /// Reduce each fault of the optimizer, and write it to this folder as seed-S.amber
    #[arg(long, value_name = "DIR")]
    reduce: Option<PathBuf>,
    #[command(flatten)]
    suite: SuiteFlags,
}

pub fn run(args: &Args) -> Outcome {
    guard::check([(args.reduce.as_deref(), Kind::Folder)], [])?;
    let mut setup = args.suite.setup(args.device.clone())?;
    // Each program is compiled once: a disk cache would only fill up.
    setup.isolation.disable_shader_cache();
    // It also runs for microseconds. Without LLVM's optimizer, lavapipe takes a quarter less time over it.
    setup.isolation.env.push(("GALLIVM_PERF".into(), std::env::var_os("GALLIVM_PERF").unwrap_or("nopt".into())));
    let mut executor = Executor::open(&setup)?;
    let mut others = other_devices(args, &setup, &executor)?;
    say(&format!("device: {}", executor.info()));
    let names: Vec<_> = others.iter().map(|other| other.info().to_string()).collect();
    say(&format!("second device: {}", if names.is_empty() { "none".into() } else { names.join("; ") }));

    let seeds = args.suite.select((0..args.count).map(|index| args.seed.wrapping_add(index.into())));
    let (start, mut tally) = (Instant::now(), Tally::default());
    let bar = console::progress(seeds.len());
    for &seed in &seeds {
        bar.set_message(format!("seed {seed}"));
        let case = Case::on(&mut executor, seed, args.size);
        let (checked, case) = match case.and_then(|case| Ok((check(&case, &mut executor, &mut others)?, case))) {
            Err(Error::Interrupted) => break,
            checked => checked?,
        };
        tally.add(seed, &checked);
        bar.suspend(|| report(args, &setup, seed, &case, checked.finding));
        bar.inc(1);
        if isolate::interrupted() {
            break;
        }
    }
    bar.finish_and_clear();
    tally.print(start);
    let complete = tally.drivers == 0 && tally.programs == seeds.len() && 2 * tally.skips() <= seeds.len();
    Ok(if tally.faults > 0 {
        Status::Failed
    } else if complete {
        Status::Fine
    } else {
        Status::CouldNotRun
    })
}

fn say(line: &str) {
    console::print(format!("{line}\n"));
}

fn other_devices(args: &Args, setup: &Setup, first: &Executor) -> Result<Vec<Executor>, Error> {
    // With the interpreter as the first device, there may be no driver.
    let devices = Executor::devices(&setup.isolation).unwrap_or_default();
    let others = devices.iter().filter(|device| device.driver != first.info().driver);
    let names = args
        .second_device
        .clone()
        .map_or_else(|| others.map(|device| device.index.to_string()).collect(), |name| vec![name]);
    let open = |name| {
        let mut setup = setup.clone();
        setup.device = Some(name);
        Executor::open(&setup)
    };
    names.into_iter().map(open).collect()
}

/// Two drivers may share a fault, so each other device is asked before the optimizer is blamed.
fn check(case: &Case, executor: &mut Executor, others: &mut [Executor]) -> Result<Checked, Error> {
    let mut others = others.iter_mut();
    loop {
        let checked = case.check(executor, others.next(), &spvhone_backend::optimize)?;
        if others.len() == 0 || !matches!(checked.finding, Some(Finding::Optimizer(..))) {
            return Ok(checked);
        }
    }
}

fn report(args: &Args, setup: &Setup, seed: u64, case: &Case, finding: Option<Finding>) {
    match finding {
        Some(Finding::Optimizer(symptom, blame)) => {
            let fault = Fault::new(case.workload.clone(), 0, case.options.clone(), symptom, blame);
            say(&format!("seed {seed}: {}\n  with {}", reduce::describe(&fault), flags::spelling(&case.options)));
            if let Some(folder) = &args.reduce {
                let reduced = reduce::shrink_and_write(fault, setup, None, &folder.join(format!("seed-{seed}.amber")));
                say(&format!("  {}", reduced.unwrap_or_else(|failure| format!("not reduced: {failure}"))));
            }
        }
        Some(Finding::Driver(cause)) => say(&format!("seed {seed}: probably the driver's fault: {cause}")),
        _ => {}
    }
}

#[derive(Default)]
struct Tally {
    programs: usize,
    faults: usize,
    drivers: usize,
    /// The originals that the interpreter and the device both ran, and the seeds on which they differ.
    interpreted: usize,
    disagreeing: Vec<u64>,
    /// The seeds that were skipped for each cause.
    skipped: BTreeMap<String, Vec<u64>>,
    /// In how many programs each pass ran, and in how many it changed something.
    passes: BTreeMap<&'static str, [usize; 2]>,
}

impl Tally {
    fn add(&mut self, seed: u64, checked: &Checked) {
        self.programs += 1;
        self.faults += usize::from(matches!(checked.finding, Some(Finding::Optimizer(..))));
        self.drivers += usize::from(matches!(checked.finding, Some(Finding::Driver(_))));
        self.interpreted += usize::from(checked.interpreter_agrees.is_some());
        self.disagreeing.extend((checked.interpreter_agrees == Some(false)).then_some(seed));
        if let Some(Finding::Skipped(cause)) = &checked.finding {
            return self.skipped.entry(cause.clone()).or_default().push(seed);
        }
        for (name, &changed) in &checked.passes {
            let [ran, fired] = self.passes.entry(name).or_default();
            (*ran, *fired) = (*ran + 1, *fired + usize::from(changed));
        }
    }

    fn skips(&self) -> usize {
        self.skipped.values().map(Vec::len).sum()
    }

    fn print(&self, start: Instant) {
        say(&format!("\n{:<24} {:>8} {:>8}", "pass", "ran in", "fired in"));
        for name in spvhone_backend::pass_names() {
            let [ran, fired] = self.passes.get(name).copied().unwrap_or_default();
            say(&format!("{name:<24} {ran:>8} {fired:>8}{}", if fired == 0 { "  untested" } else { "" }));
        }
        say("");
        let listed = |seeds: &[u64]| {
            let first: Vec<_> = seeds.iter().take(LISTED_SEEDS).map(u64::to_string).collect();
            format!("seed {}{}", first.join(", "), if seeds.len() > LISTED_SEEDS { " and more" } else { "" })
        };
        self.skipped
            .iter()
            .for_each(|(cause, seeds)| say(&format!("skipped {} ({}): {cause}", seeds.len(), listed(seeds))));
        let which = if self.disagreeing.is_empty() {
            String::new()
        } else {
            format!(" (not on {})", listed(&self.disagreeing))
        };
        let agreeing = self.interpreted - self.disagreeing.len();
        say(&format!("the device agrees with the interpreter on {agreeing} of {} originals{which}", self.interpreted));
        let skips = self.skips();
        let Self { programs, faults, drivers, .. } = self;
        let seconds = start.elapsed().as_secs_f64();
        say(&format!(
            "{programs} programs in {seconds:.1} s: {faults} faults of the optimizer, {drivers} of the driver, {skips} skipped"
        ));
    }
}
