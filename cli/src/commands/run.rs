//! `spvhone run`.

use spvhone_hwtests::report::{Case, Status};
use spvhone_hwtests::{Error, script};

use crate::cases::{CaseFlags, Item};
use crate::exit::Outcome;
use crate::flags::OptimizerFlags;
use crate::search::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// Run the scripts on optimized shaders
    #[arg(long)]
    optimize: bool,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    optimizer: OptimizerFlags,
}

pub fn run(args: &Args) -> Outcome {
    let (wanted, tuning) = (Wanted { shaders: None, scripts: true }, args.optimizer.tuning_file());
    args.cases.run("run", &wanted, tuning.as_slice(), |item| check(args, item).unwrap_or_else(Case::from), describe)
}

fn check(args: &Args, item: &Item) -> Result<Case, Error> {
    let options = args.optimizer.options_on(item.device);
    let optimizer = Some(&options).filter(|_| args.optimize);
    let mut case = script::check(&script::load(item.path)?, &item.setup, optimizer)?;
    case.target = optimizer.map(|options| options.target.to_string());
    Ok(case)
}

fn describe(_: &Item, case: &Case) -> String {
    let message = case.message.replace('\n', "\n    ");
    match case.status {
        Status::BadInput if message.starts_with(&case.name) => format!("{}: {message}", case.status),
        _ => format!("{}: {}: {message}", case.status, case.name),
    }
}
