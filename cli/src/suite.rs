//! Runs many jobs, each in a child process: sharding, devices, progress, Ctrl-C, reports and the exit code.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spvhone_backend::frontend;
pub use spvhone_hwtests::is_script;
use spvhone_hwtests::isolate::{self, Isolation, Service};
use spvhone_hwtests::report::{self, Case, Report};
use spvhone_hwtests::script::ScriptService;
use spvhone_hwtests::stats::StatsService;
use spvhone_hwtests::{DeviceService, Error, Executor, Setup};
use spvhone_runtime::DeviceInfo;

use crate::exit::{Failure, Outcome, Status};
use crate::files;

/// What a child process can be asked to be.
const SERVICES: &[(&str, fn() -> !)] = &[
    (DeviceService::NAME, isolate::serve::<DeviceService>),
    (ScriptService::NAME, isolate::serve::<ScriptService>),
    (StatsService::NAME, isolate::serve::<StatsService>),
];

/// In a child process, serves the parent and never returns.
pub fn serve_if_worker() {
    if let [first, wanted] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && first == isolate::WORKER_ARGUMENT
        && let Some((_, serve)) = SERVICES.iter().find(|(name, _)| wanted == name)
    {
        serve();
    }
}

/// What every command with many jobs takes.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Suites")]
pub struct SuiteFlags {
    /// Fail a job whose driver takes longer over one step, such as compiling or one run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Run only every Nth job, starting with the Ith
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

/// `2.5`, `2.5s`, `500ms` or `2m`.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let mut units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("", 1.0)].into_iter();
    let seconds = units.find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let sensible = seconds.filter(|&seconds| seconds > 0.0 && seconds <= 1e7);
    sensible.map(Duration::from_secs_f64).ok_or_else(|| "expected a positive time, such as 30, 500ms or 2m".into())
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
    numbers.filter(|(i, n)| (1..=*n).contains(i)).ok_or_else(|| "expected I/N with I from 1 to N, such as 2/4".into())
}

/// Child processes with a timeout. From here on, Ctrl-C ends the job in hand and keeps the results so far.
pub fn isolation(timeout: Duration) -> Result<Isolation, Failure> {
    isolate::catch_interrupts().and_then(|()| Isolation::child_processes(timeout)).map_err(Failure::could_not_run)
}

impl SuiteFlags {
    /// [`isolation`] with the timeout.
    pub fn isolation(&self) -> Result<Isolation, Failure> {
        isolation(self.timeout)
    }

    /// This shard's items.
    pub fn select<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let (index, count) = self.shard.unwrap_or((1, 1));
        items.into_iter().skip(index - 1).step_by(count).collect()
    }
}

/// Does the work for each item under a progress bar, and gives each result to `show`. After Ctrl-C, returns the
/// results so far, without the one that it cut short.
pub fn each<T, R>(
    items: &[T],
    label: impl Fn(&T) -> String,
    mut work: impl FnMut(&T) -> R,
    mut show: impl FnMut(&T, &R),
) -> Vec<R> {
    let bar = files::progress(items.len());
    bar.enable_steady_tick(Duration::from_secs(1));
    let mut results = Vec::new();
    for item in items {
        bar.set_message(label(item));
        let result = work(item);
        if isolate::interrupted() {
            break;
        }
        bar.suspend(|| show(item, &result));
        bar.inc(1);
        results.push(result);
    }
    bar.finish_and_clear();
    results
}

/// What the commands that check files on devices take.
#[derive(Clone, Debug, clap::Args)]
pub struct CaseFlags {
    /// Files, or folders to search
    #[arg(required = true, value_name = "PATH", help_heading = None)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    suite: SuiteFlags,
    /// An index, part of a name, or "all" [default: a real GPU where there is one]
    #[arg(long)]
    device: Option<String>,
    /// Run under the Khronos validation layer, and fail on what it reports
    #[arg(long)]
    validation_layer: bool,
    /// Write the results as JSON, to standard output or to a file
    #[arg(long, value_name = "FILE.json", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_parser = report_path)]
    junit: Option<PathBuf>,
    /// Write the results as one self-contained web page
    #[arg(long, value_name = "FILE", value_parser = report_path)]
    pub html: Option<PathBuf>,
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn report_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_input = path.is_dir() || is_script(&path) || frontend::is_shader_file(&path);
    if is_input { Err("expected the name of the report to write, not an input".into()) } else { Ok(path) }
}

/// One file on one device.
pub struct Item<'a> {
    pub path: &'a Path,
    pub device: &'a DeviceInfo,
    pub setup: Setup,
    /// Whether the command line names just this file, and one device.
    pub alone: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Input(_)) { Self::bad_input(error) } else { Self::could_not_run(error) }
    }
}

/// Where the JSON goes, and the inputs. `--json out.json` reaches us as `--json` and a path.
pub fn json_and_paths<'a>(json: Option<&'a Path>, paths: &'a [PathBuf]) -> (Option<&'a Path>, Vec<&'a Path>) {
    let mut paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
    let named = paths.iter().position(|path| has_extension(path, "json"));
    match (json, named) {
        (Some(json), Some(index)) if json == Path::new("-") => (Some(paths.remove(index)), paths),
        (json, _) => (json, paths),
    }
}

/// The files, and those in the folders whose names are `wanted`.
pub fn find(paths: &[&Path], wanted: impl Fn(&Path) -> bool, command: &str) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    for &path in paths {
        let is_folder = path.metadata().map_err(|error| Failure::bad_input(error).in_file(path))?.is_dir();
        found.extend(if is_folder { files::find(path, &wanted)? } else { vec![path.to_owned()] });
    }
    if found.is_empty() {
        return Err(Failure::bad_input(format!("found nothing to {command}")));
    }
    Ok(found)
}

impl CaseFlags {
    fn devices(&self, setup: &Setup) -> Result<Vec<DeviceInfo>, Error> {
        match &self.device {
            Some(name) if name.eq_ignore_ascii_case("all") => Executor::devices(&setup.isolation),
            _ => Ok(vec![Executor::open(setup)?.info().clone()]),
        }
    }

    /// Checks each file on each device, and reports. A folder gives the files whose names are `wanted`. `describe`
    /// gives what is printed of a case.
    pub fn run(
        &self,
        command: &str,
        wanted: impl Fn(&Path) -> bool,
        mut check: impl FnMut(&Item) -> Case,
        describe: impl Fn(&Item, &Case) -> String,
    ) -> Outcome {
        let (json, paths) = json_and_paths(self.json.as_deref(), &self.paths);
        let found = find(&paths, wanted, command)?;
        let mut setup = Setup::default();
        (setup.device, setup.validation_layer) = (self.device.clone(), self.validation_layer);
        setup.isolation = self.suite.isolation()?;
        let devices = self.devices(&setup)?;
        let alone = devices.len() == 1 && found.len() == 1;
        let found = self.suite.select(found);
        let items = devices.iter().flat_map(|device| {
            let mut setup = setup.clone();
            setup.device = Some(device.index.to_string());
            found.iter().map(move |path| Item { path, device, setup: setup.clone(), alone })
        });
        let items: Vec<_> = items.collect();

        let reports = [json, self.junit.as_deref(), self.html.as_deref()];
        let to_error = reports.contains(&Some(Path::new("-")));
        // A closed pipe must not keep the reports from being written.
        let say = |text: &str| {
            drop(if to_error { writeln!(std::io::stderr(), "{text}") } else { writeln!(std::io::stdout(), "{text}") })
        };
        let work = |item: &Item| {
            let start = Instant::now();
            let mut case = check(item);
            (case.name, case.device) = (item.path.display().to_string(), item.device.index);
            case.seconds = start.elapsed().as_secs_f64();
            case
        };
        let mut shown_device = None;
        let show = |item: &Item, case: &Case| {
            if shown_device.replace(case.device) != Some(case.device) {
                say(&format!("device {}: {}", case.device, item.device));
            }
            say(&describe(item, case));
        };
        let mut report = Report::new(command, devices.clone());
        report.cases = each(&items, |item| item.path.display().to_string(), work, show);
        report.not_run = items.len() - report.cases.len();
        closing_lines(&report).iter().for_each(|line| say(line));

        let formats: [fn(&Report) -> String; 3] = [Report::json, Report::junit, Report::html];
        let written = reports
            .iter()
            .zip(formats)
            .filter_map(|(path, format)| Some(files::write((*path)?, format(&report).as_bytes())));
        // One that cannot be written does not cost the others.
        written.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>().map(|()| exit_status(&report))
    }
}

fn closing_lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for device in &report.devices {
        let on = if report.devices.len() > 1 { format!(" on {}", device.name) } else { String::new() };
        lines.extend(report.means(device).iter().map(|mean| format!("{mean}{on}")));
    }
    let inconclusive = report.cases.iter().filter(|case| case.status == report::Status::Inconclusive).count();
    lines.extend((inconclusive > 0).then(|| format!("{inconclusive} inconclusive, counted as skipped")));
    lines.extend((report.not_run > 0).then(|| format!("interrupted: {} did not run", report.not_run)));
    lines.push(report.tally());
    lines
}

fn exit_status(report: &Report) -> Status {
    let all_skipped =
        !report.cases.is_empty() && report.cases.iter().all(|case| case.status == report::Status::Skipped);
    let whole = if all_skipped || report.not_run > 0 { Status::CouldNotRun } else { Status::Fine };
    let statuses = report.cases.iter().map(|case| match case.status {
        report::Status::Passed | report::Status::Skipped => Status::Fine,
        report::Status::Failed => Status::Failed,
        report::Status::BadInput => Status::BadInput,
        _ => Status::CouldNotRun,
    });
    statuses.fold(whole, Status::and)
}
