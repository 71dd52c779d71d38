//! `spvhone compare`: the outputs and timings of shaders, scripts and captures, before and after.

mod application;

use std::path::{Path, PathBuf};
use std::time::Duration;

use spvhone_hwtests::report::{Case, Status};
use spvhone_hwtests::{
    Candidate, Clock, CompareOptions, Comparison, Error, Executor, Inputs, TimingOptions, Tolerance, Workload,
};

use crate::application::{ApplicationFlags, ShaderFlags};
use crate::cases::{CaseFlags, Item};
use crate::exit::{Failure, Outcome};
use crate::flags::{self, OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::search::Wanted;
use crate::table::aligned;

/// The most lines that are printed of the change that a guilty pass made.
const DIFF_LINES: usize = 60;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("command")))]
#[command(mut_arg("command", |command| command.required(false).help("In place of files, a program to time, with its arguments")))]
pub struct Args {
    /// Compare with this shader in place of the optimized form; "spirv-opt" adds that as a further side
    #[arg(long, value_name = "SHADER")]
    against: Vec<PathBuf>,
    /// Write the inputs, and each side's modules and outputs, to this folder
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    timing: TimingFlags,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    application: ApplicationFlags,
    #[command(flatten)]
    shaders: ShaderFlags,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Timing")]
struct TimingFlags {
    /// Compare only the outputs
    #[arg(long, conflicts_with = "fail_if_slower")]
    no_timing: bool,
    /// What times are read from [default: cpu on a software driver, else device]
    #[arg(long, ignore_case = true)]
    clock: Option<Clock>,
    /// How long to run frames for, in all processes together [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    time: Option<Duration>,
    /// How many processes measure, or how often an application runs each way; more give a narrower interval [default: 6]
    #[arg(long, visible_alias = "runs", value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    processes: Option<u16>,
    /// Fail if the whole 95% interval says that a frame takes this much longer
    #[arg(long, value_name = "PERCENT", value_parser = flags::percent)]
    fail_if_slower: Option<f64>,
}

impl TimingFlags {
    fn options(&self) -> Option<TimingOptions> {
        let mut options = TimingOptions::default();
        options.clock = self.clock;
        options.duration = self.time.unwrap_or(options.duration);
        options.processes = self.processes.map_or(options.processes, usize::from);
        (!self.no_timing).then_some(options)
    }
}

pub fn run(mut args: Args) -> Outcome {
    if args.cases.paths.is_empty() && application::is_program(args.application.command[0].as_ref(), &args.source) {
        return application::run(&args);
    }
    // As for any command, `--` may also stand before files.
    args.cases.paths.extend(args.application.command.drain(..).map(PathBuf::from));
    if args.application.frames.is_some() || !args.shaders.is_empty() {
        return Err(Failure::bad_input(
            "--frames, --replace, --only, --skip and --cache are for an application: compare -- APP",
        ));
    }
    let args = &args;
    guard::check([(args.dump.as_deref(), Kind::Folder)], [])?;
    let wanted = Wanted { shaders: Some(args.source.options()), scripts: true, captures: true };
    let others: Vec<_> = args.against.iter().map(PathBuf::as_path).chain(args.optimizer.tuning_file()).collect();
    args.cases.run("compare", &wanted, &others, |item| check(args, item).unwrap_or_else(Case::from), describe)
}

fn check(args: &Args, item: &Item) -> Result<Case, Error> {
    let mut executor = Executor::open(&item.setup)?;
    let source = args.source.options();
    let mut optimizer = args.optimizer.options_on(item.device);
    let mut workload = Workload::load(item.path, &source, &args.inputs.assuming(&optimizer), &mut executor)?;
    workload.specialize(&mut optimizer, &mut executor)?;
    if let Some(tunings) = args.optimizer.application_tuning() {
        workload.follow(tunings, &item.device.name, &mut optimizer)?;
    }

    let (peer, others): (Vec<_>, Vec<_>) = args.against.iter().partition(|path| *path == Path::new("spirv-opt"));
    let (mut candidates, mut target) = (Vec::new(), None);
    for path in &others {
        candidates.push(workload.candidate(path, &source)?);
    }
    if others.is_empty() {
        target = Some(optimizer.target.to_string());
        candidates.push(Candidate::Optimized(optimizer));
    }
    candidates.extend(peer.first().map(|_| Candidate::SpirvOpt(args.optimizer.peer().0)));

    let mut options = CompareOptions::default();
    options.tolerance = args.tolerance.given();
    (options.timing, options.pictures) = (args.timing.options(), args.cases.html.is_some());
    options.dump = args.dump.as_ref().map(|folder| item.folder_in(folder));
    let comparison = spvhone_hwtests::compare(&mut executor, &workload, &candidates, &options)?;
    let mut case = Case::compared(comparison, args.timing.fail_if_slower);
    (case.target, case.calls) = (target, workload.calls());
    Ok(case)
}

fn describe(_: &Item, case: &Case) -> String {
    let Some(comparison) = &case.comparison else { return case.without_details() };
    let mut lines = Vec::new();
    let mut say = |topic: &str, text: &str| lines.push(format!("{topic:<10} {text}"));
    for (index, line) in comparison.inputs.iter().enumerate() {
        say(if index == 0 { "inputs" } else { "" }, line);
    }
    case.target.iter().for_each(|target| say("target", target));
    comparison.warnings.iter().for_each(|warning| say("warning", warning));
    comparison.validation_messages.iter().for_each(|message| say("validation", message));
    for side in &comparison.sides {
        say(&side.label, &side.verdict.to_string());
        side.details().iter().for_each(|line| say("", line));
    }
    comparison.coverage.iter().for_each(|coverage| say("covered", &coverage.to_string()));
    comparison.method().iter().for_each(|method| say("timing", method));
    lines.extend(aligned(&comparison.timing_table()));
    lines.extend(aligned(&comparison.pass_table()));
    lines.extend(guilty_passes(comparison));
    if case.status == Status::Failed && comparison.sides.iter().all(|side| side.peer || side.verdict.agrees()) {
        lines.push(format!("FAILED: {}", case.message));
    }
    lines.iter().fold(format!("{}\n", case.name), |text, line| text + "  " + line.trim_end() + "\n")
}

fn guilty_passes(comparison: &Comparison) -> Vec<String> {
    let mut lines = Vec::new();
    for guilty in comparison.sides.iter().flat_map(|side| &side.blame) {
        let mut config = similar::TextDiff::configure();
        let diff = config.timeout(Duration::from_secs(2)).diff_lines(&guilty.blame.ir_before, &guilty.blame.ir_after);
        let diff = diff.unified_diff().header("IR before", "IR after").to_string();
        lines.push(guilty.to_string());
        lines.extend(diff.lines().take(DIFF_LINES).map(String::from));
        if diff.lines().count() > DIFF_LINES {
            lines.push("... --dump, --json and --html have the whole IR".into());
        }
    }
    lines
}
