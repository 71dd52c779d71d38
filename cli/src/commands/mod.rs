//! One file for each subcommand, with its `Args` and its `run`.

mod capture;
mod check;
mod compare;
mod completions;
mod devices;
mod exec;
mod fuzz;
pub mod glslc;
pub mod opt;
mod profile;
mod reduce;
mod run;
mod stats;
mod tune;

use clap::CommandFactory;

use crate::exit::{self, Outcome};

/// Optimizes shaders, and proves on a device that the result is the same and faster.
#[derive(clap::Parser)]
#[command(version, after_help = exit::HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a Vulkan application with all of its shaders optimized
    Exec(Box<exec::Args>),
    /// List an application's pipelines by the device's time
    Profile(profile::Args),
    /// Record an application's dispatches with their data, for run, compare, stats and reduce
    Capture(capture::Args),
    /// Optimize a shader, or a folder of shaders
    Opt(Box<opt::Args>),
    /// Compile with the flags of glslc
    Glslc(glslc::Args),
    /// Replay a capture or AmberScript files and check their outputs, or run a lone shader
    Run(Box<run::Args>),
    /// List the Vulkan devices
    Devices(devices::Args),
    /// Run shaders, scripts, a capture or an application before and after optimizing, and compare outputs and timings
    Compare(Box<compare::Args>),
    /// Find a shader's races, accesses out of bounds and undefined values, with no device
    Check(Box<check::Args>),
    /// Search for the optimizer's decisions that make a shader fastest on a device
    Tune(Box<tune::Args>),
    /// Print a driver's register, size and occupancy statistics, before and after optimizing
    Stats(Box<stats::Args>),
    /// Look for faults of the optimizer with generated programs
    Fuzz(fuzz::Args),
    /// Shrink a shader that the optimizer gets wrong to a small AmberScript file
    Reduce(Box<reduce::Args>),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Exec(args) => exec::run(&args),
            Self::Profile(args) => profile::run(&args),
            Self::Capture(args) => capture::run(&args),
            Self::Devices(args) => devices::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Opt(args) => opt::run(&args),
            Self::Glslc(args) => glslc::run(&args),
            Self::Compare(args) => compare::run(*args),
            Self::Check(args) => check::run(*args),
            Self::Tune(args) => tune::run(&args),
            Self::Stats(args) => stats::run(&args),
            Self::Fuzz(args) => fuzz::run(&args),
            Self::Reduce(args) => reduce::run(&args),
            Self::Completions(args) => completions::run(&args, Cli::command()),
        }
    }
}
