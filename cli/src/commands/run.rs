//! `spvhone run`: scripts against their expectations, captures against what they recorded, and lone shaders on inputs that are made for them.

use std::path::PathBuf;

use spvhone_frontend::is_shader_file_for;
use spvhone_hwtests::report::{Case, Status};
use spvhone_hwtests::{
    Candidate, CompareOptions, Error, Executor, Inputs, Tolerance, Workload, is_captured, is_script, replay, script,
};

use crate::cases::{CaseFlags, Item};
use crate::exit::Outcome;
use crate::flags::{OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::search::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// Run on optimized shaders. A lone shader or a captured one must then give the original's outputs
    #[arg(long)]
    optimize: bool,
    /// Write a lone or captured shader's inputs and outputs to this folder
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &Args) -> Outcome {
    args.optimizer.refuse_application_tuning()?;
    guard::check([(args.dump.as_deref(), Kind::Folder)], [])?;
    // The shaders in a folder of scripts are theirs.
    let (wanted, tuning) = (Wanted { shaders: None, scripts: true, captures: true }, args.optimizer.tuning_file());
    args.cases.run("run", &wanted, tuning.as_slice(), |item| check(args, item).unwrap_or_else(Case::from), describe)
}

fn check(args: &Args, item: &Item) -> Result<Case, Error> {
    let optimizer = args.optimize.then(|| args.optimizer.options_on(item.device));
    let target = optimizer.as_ref().map(|options| options.target.to_string());
    let mut options = CompareOptions::default();
    (options.dump, options.tolerance) =
        (args.dump.as_ref().map(|folder| item.folder_in(folder)), args.tolerance.given());
    let inputs = optimizer.as_ref().map_or_else(|| args.inputs.clone(), |options| args.inputs.assuming(options));
    let mut case = if is_captured(item.path) {
        replay::check(&mut Executor::open(&item.setup)?, item.path, &inputs, optimizer, &options)?
    } else if !is_script(item.path) && is_shader_file_for(item.path, &args.source.options()) {
        lone_shader(args, item, &inputs, optimizer, &options)?
    } else {
        script::check(&script::load(item.path)?, &item.setup, optimizer.as_ref())?
    };
    case.target = target;
    Ok(case)
}

fn lone_shader(
    args: &Args,
    item: &Item,
    inputs: &Inputs,
    optimizer: Option<spvhone_backend::Options>,
    options: &CompareOptions,
) -> Result<Case, Error> {
    let mut executor = Executor::open(&item.setup)?;
    let workload = Workload::from_shader(item.path, &args.source.options(), inputs, &mut executor)?;
    let candidates = Vec::from_iter(optimizer.map(Candidate::Optimized));
    let comparison = spvhone_hwtests::compare(&mut executor, &workload, &candidates, options)?;
    let warnings = comparison.warnings.iter().map(|warning| format!("warning: {warning}"));
    let notes: Vec<_> = comparison.inputs.iter().cloned().chain(warnings).collect();
    let mut case = Case::compared(comparison, None);
    let outcome = if case.message.is_empty() { "it ran" } else { &case.message };
    case.message = format!("{outcome}\n{}", notes.join("\n"));
    Ok(case)
}

fn describe(_: &Item, case: &Case) -> String {
    let message = case.message.replace('\n', "\n    ");
    match case.status {
        Status::BadInput if message.starts_with(&case.name) => format!("{}: {message}", case.status),
        _ => format!("{}: {}: {message}", case.status, case.name),
    }
}
