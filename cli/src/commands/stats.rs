//! `spvhone stats`: what a driver's compiler makes of shaders, before and after.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use spvhone_hwtests::stats::{Before, Change, Compiler, Entry, Gate, Problem, Report};

use crate::exit::{Failure, Outcome, Status};
use crate::flags::{OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::search::Wanted;
use crate::suite::{self, SuiteFlags};
use crate::{console, files};

#[derive(clap::Args)]
#[command(mut_arg("without", |without| without.help("Measure against the optimizer without these passes")))]
pub struct Args {
    /// Shaders, captures, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compile for this AMD chip with RADV, which needs no GPU: vega10, navi21, gfx1100 and others
    #[arg(long, value_name = "CHIP", conflicts_with = "device")]
    gpu: Option<String>,
    /// An index, or part of a name [default: a real GPU where there is one]
    #[arg(long)]
    device: Option<String>,
    /// Measure against spirv-opt's output, not the original
    #[arg(long, value_parser = ["spirv-opt"], conflicts_with_all = ["without", "baseline"])]
    against: Option<String>,
    /// Measure against the optimized side of an earlier --json file
    #[arg(long, value_name = "FILE", conflicts_with = "without")]
    baseline: Option<PathBuf>,
    /// Optimize a captured dispatch for its push constants, group counts and buffers, as tune's variants are
    #[arg(long)]
    with_facts: bool,
    /// Exit 1 if a statistic of any shader, or with total- its sum, gets worse by more than PERCENT [default: 0]
    #[arg(long, value_name = "[total-]STAT[=PERCENT]", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Write the results as JSON, to standard output or to a file
    #[arg(long, value_name = "FILE.json", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// How many of the most helped and hurt shaders to list for each statistic
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &Args) -> Outcome {
    args.optimizer.refuse_application_tuning()?;
    let (json, paths) = suite::json_and_paths(args.json.as_deref(), &args.paths);
    let found =
        Wanted { shaders: Some(args.source.options()), scripts: false, captures: true }.among(&paths, "measure")?;
    // A baseline may be brought up to date in place.
    guard::check([(json, Kind::Report)], found.iter().map(PathBuf::as_path).chain(args.optimizer.tuning_file()))?;
    let found = args.suite.select(found);
    let setup = args.suite.setup(args.device.clone())?;
    let mut compiler = Compiler::open(&setup, args.gpu.as_deref())?;
    compiler.use_facts(args.with_facts);
    let device = compiler.info().clone();

    let (mut after, source) = (args.optimizer.options(), args.source.options());
    let (before, label) = if let Some(path) = &args.baseline {
        (Before::Baseline(baseline(path, &device)?), format!("the baseline {}", path.display()))
    } else if args.against.is_some() {
        let (peer, flag) = args.optimizer.peer();
        (Before::SpirvOpt(peer), format!("spirv-opt {flag}"))
    } else if after.without.is_empty() {
        (Before::Original, "the original".into())
    } else {
        (Before::Optimized(after.clone()), format!("optimized without {}", after.without.join(", ")))
    };
    after.without.clear();

    let measure = |path: &PathBuf| compiler.measure(path, &source, &before, &after);
    let measured = suite::each(&found, |path| path.display().to_string(), measure, |_, _| ());
    let not_run = found.len() - measured.len();
    let report = Report::new(&device, label, measured.into_iter().flatten().flatten().collect());

    let mut text = tables(&report, args.top);
    let mut status = problems(&report, &mut text);
    if not_run > 0 {
        _ = writeln!(text, "interrupted: {not_run} files were not measured");
        status = status.and(Status::CouldNotRun);
    }
    for gate in &args.fail_on {
        for breach in report.breaches(gate)? {
            _ = writeln!(text, "FAILED: {breach}");
            status = Status::Failed;
        }
    }
    if json == Some(Path::new("-")) {
        console::tell(text.trim_end());
    } else {
        console::print(text);
    }
    if let Some(path) = json {
        files::write_json(path, &report)?;
    }
    Ok(status)
}

fn baseline(path: &Path, device: &spvhone_job::DeviceInfo) -> Result<Report, Failure> {
    let bad = |cause: String| Failure::bad_input(cause).in_file(path);
    let text = std::fs::read_to_string(path).map_err(|error| bad(error.to_string()))?;
    let report = Report::from_json(&text).map_err(|error| bad(error.to_string()))?;
    if report.device != device.name {
        return Err(bad(format!("it was measured on {}, and this is {}", report.device, device.name)));
    }
    if report.driver != device.driver {
        console::tell(format!(
            "warning: the baseline was measured with {}, and this is {}",
            report.driver, device.driver
        ));
    }
    Ok(report)
}

fn columns(change: Change) -> String {
    let percent = if change.percent().is_finite() { format!("{:+.2}%", change.percent()) } else { "new".into() };
    format!("{:>10} {:>10} {percent:>9}", change.before, change.after)
}

fn tables(report: &Report, top: usize) -> String {
    let mut text = format!("{}, {}\nbefore: {}; after: optimized\n", report.device, report.driver, report.before);
    let statistics = report.statistics();
    let width = statistics.iter().map(|name| name.len()).fold(16, usize::max);
    let count = |counts: fn(&&Entry) -> bool| report.entries.iter().filter(counts).count();
    let (compared, affected) = (count(|entry| entry.problem.is_none()), count(|entry| entry.is_affected()));
    for (title, count, affected_only) in [("Totals", compared, false), ("Totals from affected shaders", affected, true)]
    {
        _ = writeln!(text, "\n{title} ({count} of {}):", report.entries.len());
        if count > 0 {
            _ = writeln!(text, "  {:width$} {:>10} {:>10} {:>9}", "", "before", "after", "change");
            for name in &statistics {
                _ = writeln!(text, "  {name:width$} {}", columns(report.total(name, affected_only)));
            }
        }
    }
    for (title, sign) in [("Most helped", -1.0), ("Most hurt", 1.0)] {
        let mut lines = String::new();
        for name in &statistics {
            let mut changes: Vec<_> =
                report.entries.iter().filter_map(|entry| Some((entry, entry.change(name)?))).collect();
            changes.retain(|(_, change)| sign * change.harm(name) > 0.0);
            changes.sort_by(|a, b| (sign * b.1.harm(name)).total_cmp(&(sign * a.1.harm(name))));
            for (entry, change) in changes.into_iter().take(top) {
                _ = writeln!(lines, "  {name:width$} {}  {}", columns(change), entry.name);
            }
        }
        if !lines.is_empty() {
            _ = write!(text, "\n{title}:\n{lines}");
        }
    }
    text
}

/// Names each shader that was not compared. It is a failure where optimizing is what broke it.
fn problems(report: &Report, text: &mut String) -> Status {
    let (mut status, mut skipped, mut failed) = (Status::Fine, 0, 0);
    text.push('\n');
    for entry in &report.entries {
        let (what, cause, effect) = match &entry.problem {
            Some(Problem::Skipped(cause)) => ("skipped", cause, Status::Fine),
            Some(Problem::BadInput(cause)) => ("bad input", cause, Status::BadInput),
            Some(Problem::BeforeFailed(cause)) => ("could not be compiled", cause, Status::Fine),
            Some(Problem::AfterFailed(cause)) => ("FAILED once optimized", cause, Status::Failed),
            _ => continue,
        };
        *(if what == "skipped" { &mut skipped } else { &mut failed }) += 1;
        _ = writeln!(text, "{}: {what}: {}", entry.name, cause.trim_start_matches(&format!("{}: ", entry.name)));
        status = status.and(effect);
    }
    let compared = report.entries.len() - skipped - failed;
    _ = writeln!(text, "{compared} compared, {failed} failed, {skipped} skipped");
    if compared == 0 && !report.entries.is_empty() { status.and(Status::CouldNotRun) } else { status }
}
