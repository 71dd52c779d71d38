//! The results of a suite, as JSON, JUnit XML and a web page.

mod html;
mod junit;
mod total;

pub(crate) use html::page_start;

use std::fmt;

use serde::Serialize;
use spvhone_job::DeviceInfo;

use crate::check::Checked;
use crate::{Comparison, Error, Verdict};

/// The version of the JSON format. Fields may be added within a version.
const VERSION: u32 = 1;

/// How one file did on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Every check held.
    Passed,
    /// A mismatch, or a failed check.
    Failed,
    /// The device lacks something, or no job can be made of the file.
    Skipped,
    /// The original's outputs prove nothing. Counted as skipped.
    Inconclusive,
    /// The file or a flag is at fault. Counted as failed.
    BadInput,
    /// The driver crashed, lost the device or took too long. Counted as failed.
    CouldNotRun,
}

impl Status {
    /// Whether it counts as failed.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::BadInput | Self::CouldNotRun)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Inconclusive => "inconclusive",
            Self::BadInput => "bad input",
            Self::CouldNotRun => "could not run",
        })
    }
}

/// One file on one device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The file.
    pub name: String,
    /// The device's index.
    pub device: usize,
    /// How it did.
    pub status: Status,
    /// Why, in a sentence or a few lines.
    pub message: String,
    /// How long it took.
    pub seconds: f64,
    /// The optimizer's target, if it ran.
    pub target: Option<String>,
    /// The details of a comparison.
    pub comparison: Option<Comparison>,
    /// For a dispatch from a capture, how many of the application's it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// The details of `spvhone check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub check: Option<Checked>,
}

impl Case {
    /// Without its name, device and time.
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            name: String::new(),
            device: 0,
            status,
            message,
            seconds: 0.0,
            target: None,
            comparison: None,
            calls: None,
            check: None,
        }
    }

    /// Judges a comparison. A side that is surely more than `slower_percent` slower fails it.
    pub fn compared(comparison: Comparison, slower_percent: Option<f64>) -> Self {
        let judged = || comparison.sides.iter().filter(|side| !side.peer);
        let too_slow = slower_percent.and_then(|percent| {
            let mut speedups = judged().filter_map(|side| Some((&side.label, side.timing.as_ref()?.speedup?)));
            let (label, speedup) = speedups.find(|(_, speedup)| speedup.is_slower_than(percent))?;
            Some(format!("{label} takes over {percent}% longer; {speedup}"))
        });
        let worst = judged().max_by_key(|side| (side.verdict.is_fault(), !side.verdict.agrees()));
        let against =
            if worst.is_some_and(|side| side.label == "expected") { "against the known answer: " } else { "" };
        let mut message = worst.map(|side| format!("{against}{}", side.verdict)).unwrap_or_default();
        message.extend(worst.and_then(|side| side.blame.as_ref()).map(|blame| format!("; {blame}")));
        message.extend(worst.iter().flat_map(|side| side.details()).map(|line| format!("\n{line}")));
        let (status, message) =
            match (worst.map(|side| &side.verdict), comparison.validation_messages.first(), too_slow) {
                (Some(verdict), ..) if verdict.is_fault() => (Status::Failed, message),
                (_, Some(complaint), _) => (Status::Failed, format!("the validation layer says: {complaint}")),
                (Some(Verdict::Inconclusive { .. }), ..) => (Status::Inconclusive, message),
                (_, _, Some(too_slow)) => (Status::Failed, too_slow),
                (Some(Verdict::Skipped { .. }), ..) => (Status::Skipped, message),
                _ => (Status::Passed, message),
            };
        Self { comparison: Some(comparison), ..Self::new(status, message) }
    }

    /// Judges what the interpreter found. The message's first line sums up, and each finding has one after it.
    #[doc(hidden)]
    pub fn checked(checked: Checked) -> Self {
        let errors = checked.findings.iter().filter(|finding| finding.is_error).count();
        let counted = |count: usize, what| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let mut message =
            format!("{}, {}", counted(errors, "error"), counted(checked.findings.len() - errors, "warning"));
        let (wrong, [ran, all]) = (checked.expected.as_ref().filter(|verdict| verdict.is_fault()), checked.workgroups);
        message += match ran {
            _ if checked.is_complete => String::new(),
            0 => "; not one workgroup ended within --time, so it may never end".into(),
            _ => format!("; for lack of --time, only a sample of {ran} of {all} workgroups or rows ran"),
        }
        .as_str();
        message.extend(wrong.map(|_| "; the output is not the known answer"));
        message.extend(
            checked
                .findings
                .iter()
                .map(|finding| format!("\n{finding}"))
                .chain(wrong.map(|verdict| format!("\n{verdict}"))),
        );
        let is_unjudged = !checked.is_complete && (ran == 0 || checked.has_answers);
        let status = if errors > 0 || wrong.is_some() {
            Status::Failed
        } else if is_unjudged {
            Status::Inconclusive
        } else {
            Status::Passed
        };
        Self { check: Some(checked), ..Self::new(status, message) }
    }

    /// Its name, its status and why, for a case that got no further.
    #[doc(hidden)]
    pub fn without_details(&self) -> String {
        let cause = self.message.strip_prefix(&format!("{}: ", self.name)).unwrap_or(&self.message);
        format!("{}: {}: {}\n", self.name, self.status, cause.replace('\n', "\n  "))
    }
}

impl From<Error> for Case {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Input(_) => Status::BadInput,
            Error::Unsupported(_) => Status::Skipped,
            Error::CouldNotRun(_) | Error::Interrupted => Status::CouldNotRun,
        };
        Self::new(status, error.to_string())
    }
}

/// The results of a suite.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    spvhone: &'static str,
    /// `compare`, `run` or `check`.
    pub command: String,
    /// The command line that repeats it, for a shell.
    pub command_line: String,
    /// The devices that it ran on.
    pub devices: Vec<DeviceInfo>,
    /// The cases that an interruption kept from running.
    pub not_run: usize,
    /// Each case that came to an end.
    pub cases: Vec<Case>,
}

impl Report {
    /// With no cases yet.
    pub fn new(command: &str, devices: Vec<DeviceInfo>) -> Self {
        let (spvhone, command) = (env!("CARGO_PKG_VERSION"), command.to_owned());
        Self { version: VERSION, spvhone, command, command_line: String::new(), devices, not_run: 0, cases: Vec::new() }
    }

    /// Sets the command line from the arguments after the program's name.
    #[doc(hidden)]
    pub fn set_arguments(&mut self, arguments: impl Iterator<Item = std::ffi::OsString>) {
        let words = arguments.map(|word| format!(" {}", crate::file::quoted(&word.to_string_lossy())));
        self.command_line = std::iter::once("spvhone".into()).chain(words).collect();
    }

    /// `N passed, N failed, N skipped`.
    pub fn tally(&self) -> String {
        let passed = self.cases.iter().filter(|case| case.status == Status::Passed).count();
        let failed = self.cases.iter().filter(|case| case.status.is_failure()).count();
        format!("{passed} passed, {failed} failed, {} skipped", self.cases.len() - passed - failed)
    }

    fn cases_on<'a>(&'a self, device: &'a DeviceInfo) -> impl Iterator<Item = &'a Case> {
        self.cases.iter().filter(|case| case.device == device.index)
    }

    /// A line for each side that was timed in several of a device's passed cases: its geometric means. Then
    /// one for each side of each capture: its total, weighted by calls.
    pub fn means(&self, device: &DeviceInfo) -> Vec<String> {
        let mut logs: Vec<(&str, Vec<[f64; 2]>)> = Vec::new();
        for comparison in self.cases_on(device).filter(|case| case.status == Status::Passed).flat_map(|c| &c.comparison)
        {
            for (label, timing) in comparison.timings() {
                let Some((original, speedup)) = comparison.original.as_ref().zip(timing.speedup) else { continue };
                let pair = [speedup.ratio, timing.pipeline_ms / original.pipeline_ms].map(f64::ln);
                match logs.iter_mut().find(|(known, _)| *known == label) {
                    Some((_, pairs)) => pairs.push(pair),
                    None => logs.push((label, vec![pair])),
                }
            }
        }
        let line = |(label, pairs): (&str, Vec<[f64; 2]>)| {
            let count = pairs.len();
            let [speedup, pipeline] =
                [0, 1].map(|i| (pairs.iter().map(|pair| pair[i]).sum::<f64>() / count as f64).exp());
            format!(
                "{label}: geometric mean of {count} speedups {speedup:.2}x, pipeline creation {pipeline:.2}x as long"
            )
        };
        logs.into_iter()
            .filter(|(_, pairs)| pairs.len() > 1)
            .map(line)
            .chain(self.totals_on(device).iter().map(ToString::to_string))
            .collect()
    }

    /// The report as JSON.
    pub fn json(&self) -> String {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            report: &'a Report,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            totals: Vec<total::Total<'a>>,
        }
        let totals = self.devices.iter().flat_map(|device| self.totals_on(device)).collect();
        serde_json::to_string_pretty(&Whole { report: self, totals }).expect("a report has only string keys") + "\n"
    }
}

impl Comparison {
    /// How the times were taken, if they were.
    pub fn method(&self) -> Option<String> {
        let (clock, frames) = (self.clock?, &self.original.as_ref()?.frames_ms);
        Some(format!(
            "{clock}; {} frames a side in {} processes",
            frames.iter().map(Vec::len).sum::<usize>(),
            frames.len()
        ))
    }

    /// The heading and a row for each side that was timed.
    pub fn timing_table(&self) -> Vec<[String; 6]> {
        let heading = ["", "median", "99th pct", "FPS", "pipeline", ""].map(String::from);
        let rows = self.timings().map(|(label, timing)| {
            let [median, p99, pipeline] =
                [timing.median_ms, timing.p99_ms, timing.pipeline_ms].map(|ms| figure(ms) + " ms");
            let speedup = timing.speedup.map(|speedup| speedup.to_string()).unwrap_or_default();
            let bandwidth = timing.gb_per_second.map(|rate| format!(" ({} GB/s)", figure(rate))).unwrap_or_default();
            [label.to_owned(), median, p99, figure(timing.fps) + bandwidth.as_str(), pipeline, speedup]
        });
        self.original.iter().map(|_| heading.clone()).chain(rows).collect()
    }

    /// The heading and a row for each pass with its share on each side, if a frame has several.
    pub fn pass_table(&self) -> Vec<Vec<String>> {
        let passes = self.original.as_ref().map_or(&[][..], |timing| &timing.passes);
        if passes.len() < 2 {
            return Vec::new();
        }
        let heading = std::iter::once("share of frame").chain(self.timings().map(|(label, _)| label)).map(String::from);
        let rows = passes.iter().enumerate().map(|(index, pass)| {
            let shares = self.timings().map(|(_, timing)| format!("{:.1}%", 100.0 * timing.passes[index].share));
            std::iter::once(pass.name.clone()).chain(shares).collect()
        });
        std::iter::once(heading.collect()).chain(rows).collect()
    }

    fn timings(&self) -> impl Iterator<Item = (&str, &crate::Timing)> {
        let sides = self.sides.iter().filter_map(|side| Some((side.label.as_str(), side.timing.as_ref()?)));
        self.original.iter().map(|timing| ("original", timing)).chain(sides)
    }
}

/// With three significant digits or more.
#[doc(hidden)]
pub fn figure(value: f64) -> String {
    let decimals = if value == 0.0 { 0 } else { (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize };
    format!("{value:.decimals$}")
}

/// Text that stays text in HTML and XML, also within an attribute.
pub(crate) struct Escaped<T>(pub T);

impl<T: fmt::Display> fmt::Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\t' => write!(f, "&#{};", c as u32),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => write!(f, "\u{fffd}"),
            _ => write!(f, "{c}"),
        })
    }
}
