//! The command line: arguments and presentation only.

mod cases;
mod commands;
mod drop_in;
mod exit;
mod files;
mod flags;
mod suite;
mod worker;

use std::process::ExitCode;

use clap::Parser;

/// Optimizes shaders, and proves on a device that the result is the same and faster.
#[derive(Parser)]
#[command(version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// spvhone under the name of spirv-opt: `spvhone opt`, which here runs only the passes that it is asked to.
#[derive(Parser)]
#[command(version, after_help = exit::HELP, mut_arg("input", |input| input.required(false).default_value("-")))]
struct SpirvOpt {
    #[command(flatten)]
    opt: commands::opt::Args,
}

fn run() -> exit::Outcome {
    let arguments = drop_in::arguments()?;
    if drop_in::is_spirv_opt() {
        commands::opt::run(&SpirvOpt::parse_from(arguments).opt)
    } else {
        Cli::parse_from(arguments).command.run()
    }
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("SPVHONE_LOG", "warn,naga=off")).init();
    worker::serve_if_worker();
    let status = run().unwrap_or_else(|failure| {
        eprintln!("error: {failure}");
        failure.status
    });
    ExitCode::from(status as u8)
}
