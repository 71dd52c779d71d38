//! `spvhone profile`: where an application's device time goes.

use std::path::PathBuf;

use spvhone_hwtests::application::{Profile, trace};
use spvhone_hwtests::report::figure;
use spvhone_layer::{Mode, Settings};

use crate::application::{ApplicationFlags, name, outcome, say};
use crate::exit::{Outcome, Status};
use crate::guard::{self, Kind};
use crate::table::aligned;
use crate::{console, files};

#[derive(clap::Args)]
pub struct Args {
    /// Write the profile as JSON, to standard output or to a file
    #[arg(long, value_name = "FILE.json", num_args = 0..=1, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// Write a timeline of every call, which ui.perfetto.dev opens
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// How many pipelines to print
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,
    #[command(flatten)]
    application: ApplicationFlags,
}

pub fn run(args: &Args) -> Outcome {
    let program = PathBuf::from(&args.application.command[0]);
    guard::check([&args.json, &args.trace].map(|path| (path.as_deref(), Kind::Report)), [program.as_path()])?;
    let (mut application, frames) = (args.application.open()?, args.application.frames);
    let run =
        application.run(&Settings { mode: Mode::Time, trace: args.trace.is_some(), frames, ..Settings::default() })?;
    run.notes.iter().for_each(say);
    let profile = Profile::new(application.name(), &run);
    describe(&profile, args.top);
    let json = args.json.iter().try_for_each(|path| files::write_json(path, &profile));
    let timeline = args.trace.iter().try_for_each(|path| files::write(path, trace(&run.record).as_bytes()));
    outcome(&run, json.and(timeline).map(|()| Status::Fine))
}

fn describe(profile: &Profile, top: usize) {
    let Profile { application, pipelines, frames, .. } = profile;
    let (device, wall) = (figure(profile.device_ms), figure(profile.wall_ms));
    let fps = profile.fps.map(|fps| format!("; {frames} frames, {} FPS", figure(fps))).unwrap_or_default();
    say(format!("{application} spent {device} ms of {wall} ms in {} pipelines{fps}", pipelines.len()));
    profile.devices.iter().for_each(|device| console::tell(format!("  on {device}")));
    let heading = ["share", "total ms", "calls", "ms a call", "first call", ""].map(String::from);
    let rows = pipelines.iter().take(top).map(|row| {
        let [total, each, first] = [row.total_ms, row.ms_per_call, row.first_call_ms].map(figure);
        [format!("{:5.1}%", 100.0 * row.share), total, row.calls.to_string(), each, first, name(&row.pipeline)]
    });
    if !pipelines.is_empty() {
        aligned(&Vec::from_iter([heading].into_iter().chain(rows)))
            .iter()
            .for_each(|line| console::tell(format!("  {}", line.trim_end())));
    }
    if let Some(rest @ [_, ..]) = pipelines.get(top..) {
        console::tell(format!(
            "  {:5.1}% in {} more",
            100.0 * rest.iter().map(|row| row.share).sum::<f64>(),
            rest.len()
        ));
    }
}
