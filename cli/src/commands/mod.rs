//! One file for each subcommand, with its `Args` and its `run`.

mod compare;
mod devices;
mod opt;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Optimize a shader, or a folder of shaders
    Opt(Box<opt::Args>),
    /// List the Vulkan devices
    Devices(devices::Args),
    /// Run shaders or scripts before and after optimizing, and compare outputs and timings
    Compare(Box<compare::Args>),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Devices(args) => devices::run(&args),
            Self::Opt(args) => opt::run(&args),
            Self::Compare(args) => compare::run(&args),
        }
    }
}
