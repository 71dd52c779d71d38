//! The command line: arguments and presentation only.

// Those macros panic on a closed stream; `console` does not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod application;
mod cases;
mod commands;
mod console;
#[cfg(defers_constructors)]
mod constructors;
mod depfile;
mod drop_in;
mod exit;
mod files;
mod flags;
mod guard;
mod optimize;
mod search;
mod seldom;
mod suite;
mod table;
mod worker;

use std::ffi::OsString;

use clap::Parser;

use commands::{Cli, Command};
use exit::{Failure, Status};

/// spvhone under the name of spirv-opt: `spvhone opt`, which here runs only the passes that it is asked to.
#[derive(Parser)]
#[command(version, after_help = exit::HELP, mut_arg("input", |input| input.required(false).default_value("-")))]
struct SpirvOpt {
    #[command(flatten)]
    opt: commands::opt::Args,
}

fn parse(arguments: &[OsString]) -> Result<Command, clap::Error> {
    let is_spirv_opt = drop_in::is_spirv_opt();
    let is_opt = is_spirv_opt || arguments.get(1).is_some_and(|command| command == "opt");
    match is_opt.then(|| seldom::parse_without(&arguments[usize::from(!is_spirv_opt)..])).flatten() {
        Some(args) => Ok(Command::Opt(Box::new(args))),
        None if is_spirv_opt => SpirvOpt::try_parse_from(arguments).map(|parsed| Command::Opt(Box::new(parsed.opt))),
        None => Cli::try_parse_from(arguments).map(|parsed| parsed.command),
    }
}

fn run() -> exit::Outcome {
    worker::isolate_front_ends();
    if let Some(arguments) = drop_in::arguments_of_glslc() {
        return commands::glslc::run(&commands::glslc::Args { arguments });
    }
    match parse(&drop_in::arguments()?) {
        Ok(command) => command.run(),
        Err(usage) if usage.use_stderr() => {
            _ = usage.print();
            Ok(Status::BadInput)
        }
        Err(help) => {
            console::note_loss(help.print());
            Ok(Status::Fine)
        }
    }
}

fn main() {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("SPVHONE_LOG", "warn,naga=off")).init();
    worker::serve_if_worker();
    let report = |failure: Failure| {
        console::tell(format!("error: {failure}"));
        failure.status
    };
    let status = run().unwrap_or_else(report);
    let status = console::check().map_or_else(|failure| status.and(report(failure)), |()| status);
    // Everything is written. Exit handlers would only free memory, above all the tables of glslang.
    signal_hook::low_level::exit(status.code().into())
}
