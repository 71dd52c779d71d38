//! `spvhone completions`: a script that completes commands and flags in a shell.

use crate::console;
use crate::exit::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut program: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "spvhone", &mut script);
    console::print(script);
    Ok(Status::Fine)
}
