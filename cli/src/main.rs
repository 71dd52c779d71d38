//! The command line: arguments and presentation only.

mod commands;
mod exit;
mod files;
mod flags;
mod suite;

use std::process::ExitCode;

use clap::Parser;

/// Optimizes shaders, and proves on a device that the result is the same and faster.
#[derive(Parser)]
#[command(version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("SPVHONE_LOG", "warn,naga=off")).init();
    suite::serve_if_worker();
    let status = Cli::parse_from(flags::arguments()).command.run().unwrap_or_else(|failure| {
        eprintln!("error: {failure}");
        failure.status
    });
    ExitCode::from(status as u8)
}
