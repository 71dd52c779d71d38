//! `spvhone completions`: a script that completes commands and flags in a shell.

use clap::CommandFactory;

use crate::console;
use crate::exit::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "spvhone", &mut script);
    console::print(script);
    Ok(Status::Fine)
}
