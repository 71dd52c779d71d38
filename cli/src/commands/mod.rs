//! One file for each subcommand, with its `Args` and its `run`.

mod opt;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Optimize a shader, or a folder of shaders
    Opt(Box<opt::Args>),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Opt(args) => opt::run(&args),
        }
    }
}
