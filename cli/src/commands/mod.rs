//! One file for each subcommand, with its `Args` and its `run`.

mod devices;
mod opt;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Optimize a shader, or a folder of shaders
    Opt(Box<opt::Args>),
    /// List the Vulkan devices
    Devices(devices::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Devices(args) => devices::run(&args),
            Self::Opt(args) => opt::run(&args),
        }
    }
}
