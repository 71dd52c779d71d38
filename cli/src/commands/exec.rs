//! `spvhone exec`: an application with every shader optimized.

use std::path::PathBuf;

use spvhone_hwtests::application::Layer;
use spvhone_layer::tuning;

use crate::application::{ApplicationFlags, ShaderFlags, outcome, say};
use crate::console;
use crate::exit::{Failure, Outcome, Status};
use crate::flags::OptimizerFlags;

#[derive(clap::Args)]
#[command(mut_arg("command", |command| command.required(false).required_unless_present("env")))]
#[command(mut_arg("strict", |strict| strict.help("Exit 3 if a shader could not be optimized")))]
pub struct Args {
    /// Keep each module in this folder, as ID.before.spv and ID.after.spv
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Run nothing, and print the environment variables that do the same for a launcher
    #[arg(long, conflicts_with = "command")]
    env: bool,
    #[command(flatten)]
    application: ApplicationFlags,
    #[command(flatten)]
    shaders: ShaderFlags,
    #[command(flatten)]
    optimizer: OptimizerFlags,
}

pub fn run(args: &Args) -> Outcome {
    let settings = args.shaders.settings(&args.optimizer, args.dump.clone(), args.application.frames)?;
    if args.env {
        let assign = |(name, value): (String, std::ffi::OsString)| {
            let quoted = value.to_str().and_then(|value| shlex::try_quote(value).ok());
            Ok(format!("{name}={}", quoted.ok_or_else(|| Failure::bad_input(format!("{name} would not be text")))?))
        };
        let words: Result<Vec<_>, Failure> =
            Layer::install(None)?.variables(&settings).into_iter().map(assign).collect();
        console::print(words?.join(" ") + "\n");
        return Ok(Status::Fine);
    }
    let run = args.application.open()?.run(&settings)?;
    run.notes.iter().for_each(say);
    let tuned = args
        .optimizer
        .application_tuning()
        .filter(|tunings| run.record.devices.iter().any(|name| tunings.is_for(name)));
    let is_absent = |own: &&tuning::Pipeline| run.record.shaders.keys().all(|id| !id.starts_with(&own.module));
    let absent: Vec<_> =
        tuned.iter().flat_map(|tunings| &tunings.pipelines).filter(is_absent).map(|own| own.name.as_str()).collect();
    if !absent.is_empty() {
        say(format!(
            "these tuned shaders did not appear; if they have changed, capture and tune again: {}",
            absent.join(", ")
        ));
    }
    console::tell(run.record.summary());
    outcome(
        &run,
        Ok(if settings.options.strict && run.record.has_failure() { Status::CouldNotRun } else { Status::Fine }),
    )
}
