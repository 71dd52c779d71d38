//! `spvhone reduce`: a small, standalone reproducer of a fault of the optimizer.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spvhone_hwtests::reduce::Fault;
use spvhone_hwtests::{Error, Executor, Inputs, Setup, Tolerance, Workload, dispatches_in, is_capture};

use crate::exit::{Failure, Outcome, Status};
use crate::flags::{self, OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::{console, files, worker};

#[derive(clap::Args)]
pub struct Args {
    /// A shader, an AmberScript file, a capture or one of its dispatches that goes wrong when optimized
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The AmberScript file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.amber")]
    output: PathBuf,
    /// Stop after this long, with the smallest shader so far, as Ctrl-C does
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    budget: Option<Duration>,
    /// An index, or part of a name [default: a real GPU where there is one]
    #[arg(long)]
    device: Option<String>,
    /// The longest that the driver may take over one step of the unreduced shader
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = flags::seconds)]
    timeout: Duration,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: &Args) -> Outcome {
    args.optimizer.refuse_application_tuning()?;
    let inputs = [args.input.as_path()].into_iter().chain(args.optimizer.tuning_file());
    guard::check([(Some(args.output.as_path()), Kind::Script)], inputs)?;
    let mut setup = worker::setup(args.device.clone(), args.timeout)?;
    setup.isolation.disable_shader_cache();
    let mut executor = Executor::open(&setup)?;
    let options = args.optimizer.options_on(executor.info());
    let paths = if is_capture(&args.input) { dispatches_in(&args.input) } else { vec![args.input.clone()] };
    let mut find = |path: &PathBuf| {
        let (mut options, inputs) = (options.clone(), args.inputs.assuming(&options));
        let mut workload = Workload::load(path, &args.source.options(), &inputs, &mut executor)?;
        workload.tolerance = args.tolerance.given().unwrap_or(workload.tolerance);
        workload.specialize(&mut options, &mut executor)?;
        Fault::find(&mut executor, &workload, &options, &spvhone_backend::optimize)
    };
    let found = paths.iter().find_map(|path| match find(path) {
        Err(error) if paths.len() > 1 && error != Error::Interrupted => {
            console::tell(format!("note: passed over {}: {error}", path.display()));
            None
        }
        found => found.transpose(),
    });
    let Some(fault) = found.transpose()? else {
        let (flags, device) = (flags::spelling(&options), &executor.info().name);
        let cause = format!("nothing to reduce: with {flags} the outputs agree on {device}");
        return Err(Failure::could_not_run(cause).in_file(&args.input));
    };
    console::tell(describe(&fault));
    console::tell(shrink_and_write(fault, &setup, args.budget, &args.output)?);
    Ok(Status::Fine)
}

pub fn describe(fault: &Fault) -> String {
    let culprit = match fault.blame.as_ref().map(|blame| &blame.pass) {
        Some(Some(pass)) => format!("the first pass at fault is {pass}"),
        Some(None) => "no pass is needed for it".into(),
        None => "it does not recur pass by pass".into(),
    };
    format!("{}\n  {culprit}", fault.symptom)
}

/// Reduces the fault and writes its script. Returns what to say of that.
pub fn shrink_and_write(
    mut fault: Fault,
    setup: &Setup,
    budget: Option<Duration>,
    output: &Path,
) -> Result<String, Failure> {
    // An edit may leave a loop endless, and the search should not wait long for it.
    let mut setup = setup.clone();
    let start = Instant::now();
    let mut executor = Executor::open(&setup)?;
    executor.outputs(&fault.workload.job)?;
    setup.isolation.timeout = Some(Duration::from_secs(1) + 5 * start.elapsed());

    let (before, bar) = (fault.instructions(), indicatif::ProgressBar::new_spinner());
    fault.reduce(&mut Executor::open(&setup)?, &spvhone_backend::optimize, &mut |smallest| {
        bar.set_message(format!("{} instructions", smallest.instructions()));
        if budget.is_some_and(|budget| start.elapsed() > budget) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    bar.finish_and_clear();
    let comment = format!(
        "{}\nFound on {}. To see it:\n  spvhone compare THIS.amber --strict {}",
        describe(&fault),
        executor.info(),
        flags::spelling(&fault.options),
    );
    files::write(output, fault.script(&mut executor, &spvhone_backend::optimize, &comment)?.as_bytes())?;
    Ok(format!("reduced from {before} to {} instructions in {}", fault.instructions(), output.display()))
}
