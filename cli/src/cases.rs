//! What `run`, `compare` and `check` share: each file on each device, the reports and the exit code.

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use spvhone_hwtests::report::{self, Case, Report};
use spvhone_hwtests::{Error, Executor, Setup};
use spvhone_job::{DeviceInfo, DeviceKind};

use crate::exit::{Outcome, Status};
use crate::guard::{self, Kind};
use crate::search::Wanted;
use crate::suite::{SuiteFlags, each, json_and_paths};
use crate::{console, files};

/// What the commands that check files on devices take.
#[derive(Clone, Debug, clap::Args)]
pub struct CaseFlags {
    /// Files, captures, or folders to search
    #[arg(required = true, value_name = "PATH", help_heading = None)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    suite: SuiteFlags,
    /// An index, part of a name, "all", or "interpreter[:SUBGROUP]" [default: a real GPU where there is one]
    #[arg(long)]
    pub device: Option<String>,
    /// Run under the Khronos validation layer, and fail on what it reports
    #[arg(long)]
    validation_layer: bool,
    /// Write the results as JSON, to standard output or to a file
    #[arg(long, value_name = "FILE.json", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    pub json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the results as one self-contained web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// One file on one device.
pub struct Item<'a> {
    pub path: &'a Path,
    pub device: &'a DeviceInfo,
    pub setup: Setup,
    /// Whether the command line names just this file, and one device.
    pub alone: bool,
}

impl Item<'_> {
    /// In a suite, each device and file has a folder of its own.
    pub fn folder_in(&self, folder: &Path) -> PathBuf {
        let names: PathBuf = self.path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        if self.alone { folder.to_owned() } else { folder.join(format!("device{}", self.device.index)).join(names) }
    }
}

impl CaseFlags {
    /// The flags that only files can follow, each with whether it is given.
    pub fn for_files(&self) -> [(bool, &'static str); 4] {
        [
            (self.device.is_some(), "--device"),
            (self.validation_layer, "--validation-layer"),
            (self.junit.is_some(), "--junit"),
            (self.html.is_some(), "--html"),
        ]
    }

    fn devices(&self, setup: &Setup) -> Result<Vec<DeviceInfo>, Error> {
        match &self.device {
            Some(name) if name.eq_ignore_ascii_case("all") => Executor::devices(&setup.isolation),
            _ => Ok(vec![Executor::open(setup)?.info().clone()]),
        }
    }

    /// Checks each file on each device, and reports. A folder gives the files that are `wanted`, and `others` are
    /// read too. `describe` gives what is printed of a case.
    pub fn run(
        &self,
        command: &str,
        wanted: &Wanted,
        others: &[&Path],
        mut check: impl FnMut(&Item) -> Case,
        describe: impl Fn(&Item, &Case) -> String,
    ) -> Outcome {
        let (json, paths) = json_and_paths(self.json.as_deref(), &self.paths);
        let (found, reports) = (wanted.among(&paths, command)?, [json, self.junit.as_deref(), self.html.as_deref()]);
        let inputs = found.iter().map(PathBuf::as_path).chain(others.iter().copied());
        guard::check(reports.map(|path| (path, Kind::Report)), inputs)?;
        let mut setup = self.suite.setup(self.device.clone())?;
        setup.validation_layer = self.validation_layer;
        let devices = self.devices(&setup)?;
        let alone = devices.len() == 1 && found.len() == 1;
        let found = self.suite.select(found);
        let items = devices.iter().flat_map(|device| {
            let mut setup = setup.clone();
            if device.kind != DeviceKind::Interpreter {
                setup.device = Some(device.index.to_string());
            }
            found.iter().map(move |path| Item { path, device, setup: setup.clone(), alone })
        });
        let items: Vec<_> = items.collect();

        let to_error = reports.contains(&Some(Path::new("-")));
        let say = |text: &str| if to_error { console::tell(text) } else { console::print(format!("{text}\n")) };
        let work = |item: &Item| {
            let start = Instant::now();
            let mut case = check(item);
            (case.name, case.device) = (item.path.display().to_string(), item.device.index);
            case.seconds = start.elapsed().as_secs_f64();
            case
        };
        let mut shown_device = None;
        let show = |item: &Item, case: &Case| {
            if shown_device.replace(case.device) != Some(case.device) && command != "check" {
                say(&format!("device {}: {}", case.device, item.device));
            }
            say(&describe(item, case));
        };
        let mut report = Report::new(command, devices.clone());
        report.set_arguments(std::env::args_os().skip(1));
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
