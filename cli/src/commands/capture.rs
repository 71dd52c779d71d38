//! `spvhone capture`: an application's dispatches that matter, with their real data.

use std::path::PathBuf;

use spvhone_hwtests::application::{self, CaptureOptions, Captured};
use spvhone_job::capture::{Index, Listed};
use spvhone_layer::parse_size;

use crate::application::{ApplicationFlags, outcome, say};
use crate::exit::{Outcome, Status};
use crate::guard::{self, Kind};
use crate::{console, flags};

/// How many of the dispatches that were not recorded are printed. The index has all.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The capture's folder. An earlier capture in it is replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Keep the dispatches that take this share of the time of all; 100 keeps each distinct one
    #[arg(long, value_name = "PERCENT", default_value = "95", value_parser = flags::percent)]
    coverage: f64,
    /// Keep what matters most within this size, such as 500M. While it runs, a process may write four times that
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    #[command(flatten)]
    application: ApplicationFlags,
}

pub fn run(args: &Args) -> Outcome {
    guard::check([(Some(args.output.as_path()), Kind::Folder)], [])?;
    let options =
        CaptureOptions { coverage: args.coverage / 100.0, max_size: args.max_size, frames: args.application.frames };
    let Captured { run, index } = application::capture(&mut args.application.open()?, &args.output, &options)?;
    run.notes.iter().for_each(say);
    match &index {
        Ok(Some((index, bytes))) => describe(args, index, *bytes),
        Ok(None) => say("nothing was captured, as the application failed before its first dispatch"),
        Err(_) => {}
    }
    outcome(&run, index.map(|_| Status::Fine).map_err(Into::into))
}

fn describe(args: &Args, index: &Index, bytes: u64) {
    let share = |seconds: f64, of: f64| 100.0 * seconds / of.max(f64::MIN_POSITIVE);
    for Listed { name, calls, seconds, reason, .. } in index.missed.iter().take(LISTED) {
        let (share, reason) = (share(*seconds, index.compute_seconds), reason.as_deref().unwrap_or_default());
        say(format!("not recorded: {name} ({calls} calls, {share:.1}% of the time): {reason}"));
    }
    if index.missed.len() > LISTED {
        say(format!("not recorded: {} more, which capture.json lists", index.missed.len() - LISTED));
    }
    if index.other_seconds > 0.0 {
        let share = share(index.other_seconds, index.other_seconds + index.compute_seconds);
        say(format!("draws and rays, which a capture does not hold, took {share:.1}% of the device's time"));
    }
    let (count, folder, size) = (index.dispatches.len(), args.output.display(), indicatif::HumanBytes(bytes));
    console::tell(match (count, index.missed.len()) {
        (0, 0) => format!("spvhone: 0 dispatches captured in {folder}: the application ran no compute shader"),
        _ => format!(
            "spvhone: {count} dispatches captured in {folder} ({size}), covering {:.1}% of the compute time",
            100.0 * index.coverage
        ),
    });
}
