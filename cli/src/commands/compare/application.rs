//! `spvhone compare -- APP`: a whole application's times, before and after.

use std::fs::Metadata;
use std::path::Path;

use spvhone_hwtests::application::{self, Change, Compared, Ended};
use spvhone_hwtests::report::figure;
use spvhone_hwtests::{TimingOptions, is_captured, is_script};

use super::Args;
use crate::application::{name, outcome, say};
use crate::exit::{Failure, Outcome, Status};
use crate::flags::SourceFlags;
use crate::guard::{self, Kind};
use crate::table::aligned;
use crate::{console, files};

/// How many pipelines are printed. The JSON has all.
const LISTED: usize = 30;

/// Whether the first word after `--` is meant as a program, and not as an input.
pub fn is_program(path: &Path, source: &SourceFlags) -> bool {
    let is_input =
        is_script(path) || is_captured(path) || spvhone_frontend::is_shader_file_for(path, &source.options());
    #[cfg(unix)]
    let is_data = |file: Metadata| file.is_dir() || std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0;
    #[cfg(not(unix))]
    let is_data = |file: Metadata| file.is_dir();
    !is_input && !path.metadata().is_ok_and(is_data)
}

pub fn run(args: &Args) -> Outcome {
    let (timing, json) = (&args.timing, args.cases.json.as_deref());
    let unfit = [
        (!args.against.is_empty(), "--against"),
        (timing.no_timing, "--no-timing"),
        (timing.clock.is_some(), "--clock"),
        (timing.time.is_some(), "--time"),
        (args.tolerance.given().is_some(), "a tolerance"),
    ];
    if let Some((_, flag)) = unfit.into_iter().chain(args.cases.for_files()).find(|flag| flag.0) {
        return Err(Failure::bad_input(format!("{flag} does not apply to an application; it does to a capture of it")));
    }
    guard::check([(json, Kind::Report)], [Path::new(&args.application.command[0])])?;
    let settings = args.shaders.settings(&args.optimizer, args.dump.clone(), args.application.frames)?;
    let runs = timing.processes.map_or(TimingOptions::default().processes, usize::from);
    let compared = match application::compare(&mut args.application.open()?, &settings, runs)? {
        Ok(compared) => compared,
        Err(Ended { was_optimized, run }) => {
            run.notes.iter().for_each(say);
            let side = if was_optimized { "optimized" } else { "original" };
            let cause = match run.code {
                _ if run.was_interrupted => "it was interrupted".into(),
                0 => "the application does not use Vulkan".into(),
                code => format!("the application exited with {code} on its {side} shaders"),
            };
            return outcome(&run, Err(Failure::could_not_run(format!("nothing is compared: {cause}"))));
        }
    };
    describe(&compared);
    json.iter().try_for_each(|path| files::write_json(path, &compared))?;
    let Some(total) = compared.total else {
        return Err(Failure::could_not_run("nothing is compared: no dispatch or draw was timed in every run"));
    };
    if let Some(percent) = timing.fail_if_slower.filter(|&percent| total.speedup.is_slower_than(percent)) {
        return Err(Failure::new(
            Status::Failed,
            format!("the device takes over {percent}% longer; {}", total.speedup),
        ));
    }
    Ok(if settings.options.strict && compared.has_failure { Status::CouldNotRun } else { Status::Fine })
}

fn describe(compared: &Compared) {
    let Compared { application, runs, pipelines, .. } = compared;
    compared.notes.iter().for_each(say);
    console::tell(&compared.shaders);
    say(format!("{application}, {runs} runs each way after one to warm up"));
    let mut lines: Vec<_> = compared.devices.iter().map(|device| format!("on {device}")).collect();
    let row = |name: String, calls: String, change: Change| {
        [name, calls, figure(change.original_ms), figure(change.optimized_ms), change.speedup.to_string()]
    };
    let mut rows = vec![["ms", "calls", "original", "optimized", ""].map(String::from)];
    rows.extend(
        pipelines.iter().take(LISTED).map(|each| row(name(&each.pipeline), format!("{:.0}", each.calls), each.change)),
    );
    rows.extend(
        (pipelines.len() > LISTED)
            .then(|| [&format!("and {} more", pipelines.len() - LISTED), "", "", "", ""].map(String::from)),
    );
    rows.extend(compared.total.map(|total| row("device time in all".into(), String::new(), total)));
    rows.push(row("from start to end".into(), String::new(), compared.wall));
    lines.extend(aligned(&rows));
    lines.extend(compared.frame.map(|frame| {
        format!("FPS {} to {}: {}", figure(1e3 / frame.original_ms), figure(1e3 / frame.optimized_ms), frame.speedup)
    }));
    lines.iter().for_each(|line| console::tell(format!("  {}", line.trim_end())));
    say("no outputs were compared; `spvhone capture` and then `spvhone compare DIR` do that");
}
