//! `spvhone tune`: the variants of a shader or of an application that are fastest on a device, and the file that gives it again.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use spvhone_frontend as frontend;
use spvhone_hwtests::tune::capture::Row;
use spvhone_hwtests::tune::vary::{self, Axis, Formula, Space};
use spvhone_hwtests::tune::{self, TuneError, TuneOptions, Tuned, Tuning};
use spvhone_hwtests::{Executor, Inputs, Tolerance, Workload, is_capture, is_script};
use spvhone_job::capture::INDEX;

use crate::exit::{Failure, Outcome, Status};
use crate::flags::{self, OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::{console, files, worker};

#[derive(clap::Args)]
pub struct Args {
    /// A compute or fragment shader, or a capture
    shader: PathBuf,
    /// The module to write; the tuning goes beside it, a.spv giving a.tuning.json. A .json file gets only the tuning
    #[arg(short, long, value_name = "OUT", value_parser = output)]
    output: PathBuf,
    /// About how long to take in all
    #[arg(long, value_name = "SECONDS", default_value = "60s", value_parser = flags::seconds)]
    budget: Duration,
    /// An index, or part of a name [default: a real GPU where there is one]
    #[arg(long)]
    device: Option<String>,
    /// Reject a variant for which the driver takes longer over one step, such as compiling or one run
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = flags::seconds)]
    timeout: Duration,
    /// Try these values of a spec constant, a macro, or local_size_x, _y or _z, in place of the optimizer's thresholds
    #[arg(long, value_name = "NAME=A,B,C")]
    vary: Vec<Axis>,
    /// Only the combinations for which this holds, such as "TILE % ROWS == 0"
    #[arg(long, value_name = "FORMULA", requires = "vary")]
    constraint: Vec<Formula>,
    /// Each candidate's group counts, rounded up, such as "4096 / ROWS, 1" [default: as many groups, or as many invocations]
    #[arg(long, value_name = "FORMULA", requires = "vary")]
    dispatch: Option<Formula>,
    /// Plot the ranking in a web page
    #[arg(long, value_name = "FILE", requires = "vary")]
    html: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

fn output(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_source = frontend::is_shader_file(&path) && !files::has_extension(&path, "spv");
    if text == "-" || path.is_dir() || is_source { Err("expected a file such as tuned.spv".into()) } else { Ok(path) }
}

pub fn run(args: &Args) -> Outcome {
    args.optimizer.refuse_application_tuning()?;
    if is_capture(&args.shader) && args.vary.is_empty() {
        return application(args);
    }
    if args.shader.is_dir() {
        return Err(Failure::bad_input("expected one shader, or with --vary one .dispatch file of a capture")
            .in_file(&args.shader));
    }
    if is_script(&args.shader) {
        return Err(Failure::bad_input("only a single shader can be tuned, not a script").in_file(&args.shader));
    }
    let module = Some(args.output.as_path()).filter(|path| !files::has_extension(path, "json"));
    if !args.vary.is_empty() {
        return own_knobs(args, module);
    }
    let tuning_path = module.map_or(args.output.clone(), |module| module.with_extension("tuning.json"));
    guard::check([(module, Kind::Module), (Some(&tuning_path), Kind::Report)], [args.shader.as_path()])?;
    let (mut executor, options) = open(args)?;
    let inputs = args.inputs.assuming(&options.optimizer);
    let mut load = |inputs| Workload::load(&args.shader, &args.source.options(), inputs, &mut executor);
    let (workload, other) = (load(&inputs)?, load(&inputs.reseeded())?);

    let bar = indicatif::ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(250));
    let tuned =
        tune::tune(&mut executor, [&workload, &other], &options, &spvhone_backend::optimize, &mut |count, best| {
            let (elapsed, budget) = (bar.elapsed().as_secs(), args.budget.as_secs());
            bar.set_message(format!(
                "{elapsed} of {budget} s, {count} variants, the best about {best:.2}x the plain result"
            ));
        });
    bar.finish_and_clear();
    let tuned = tuned.map_err(|error| match error {
        TuneError::Other(error) => Failure::from(error).in_file(&args.shader),
        wrong => Failure::new(Status::Failed, wrong).in_file(&args.shader),
    })?;

    let mut text = describe(&args.shader, &workload, &tuned);
    if workload.job == other.job {
        text += "  warning    no input is random, so the winner was confirmed on the same inputs\n";
    }
    if let Some(module) = module {
        files::write(module, &files::module_bytes(&tuned.words))?;
        _ = writeln!(text, "  wrote      {}", module.display());
    }
    files::write(&tuning_path, tuned.tuning.json().as_bytes())?;
    _ = writeln!(text, "  wrote      {}, for opt --tuning", tuning_path.display());
    console::print(text);
    Ok(Status::Fine)
}

fn open(args: &Args) -> Result<(Executor, TuneOptions), Failure> {
    let (executor, mut options) =
        (Executor::open(&worker::setup(args.device.clone(), args.timeout)?)?, TuneOptions::default());
    (options.optimizer, options.tolerance, options.budget) =
        (args.optimizer.options_on(executor.info()), args.tolerance.given(), args.budget);
    Ok((executor, options))
}

fn own_knobs(args: &Args, module: Option<&Path>) -> Outcome {
    let kind = if module.is_some() { Kind::Module } else { Kind::Report };
    guard::check([(Some(args.output.as_path()), kind), (args.html.as_deref(), Kind::Report)], [args.shader.as_path()])?;
    let space =
        Space { axes: args.vary.clone(), constraints: args.constraint.clone(), dispatch: args.dispatch.clone() };
    let ((mut executor, options), source) = (open(args)?, args.source.options());
    let inputs = args.inputs.assuming(&options.optimizer);
    let mut load = |inputs| Workload::load(&args.shader, &source, inputs, &mut executor);
    let (workload, other, bar) = (load(&inputs)?, load(&inputs.reseeded())?, indicatif::ProgressBar::no_length());
    let found =
        vary::vary(&mut executor, [&workload, &other], (&args.shader, &source), &space, &options, &mut |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        });
    bar.finish_and_clear();
    let (ranking, words) = found.map_err(|error| Failure::from(error).in_file(&args.shader))?;
    console::print(ranking.to_string());
    args.html.iter().try_for_each(|path| files::write(path, ranking.html().as_bytes()))?;
    let words = words
        .ok_or_else(|| Failure::new(Status::Failed, "no candidate agrees with the original").in_file(&args.shader))?;
    files::write(&args.output, &if module.is_some() { files::module_bytes(&words) } else { ranking.json().into() })?;
    let what = if module.is_some() { "the first, optimized and with its values fixed" } else { "the ranking" };
    console::print(format!("  wrote {}: {what}\n", args.output.display()));
    Ok(Status::Fine)
}

fn application(args: &Args) -> Outcome {
    if !files::has_extension(&args.output, "json") {
        return Err(Failure::bad_input("a capture's tuning is a .json file").in_file(&args.output));
    }
    guard::check([(Some(args.output.as_path()), Kind::Report)], [args.shader.join(INDEX).as_path()])?;
    let (mut executor, options) = open(args)?;
    console::print(format!("{} on {}\n  share  untuned  tuned\n", args.shader.display(), executor.info()));
    // The time that is left of the captured time, without and with the tuning.
    let (mut times, mut shares) = ([0.0; 2], 0.0);
    let tunings = tune::capture::tune(
        &mut executor,
        &args.shader,
        &options,
        &mut |Row { name, share, speedups, kept, rejected }| {
            let line = match &speedups {
                Ok([plain, tuned]) => format!("{plain:>7.2}x {tuned:>5.2}x  {name}: {kept}"),
                Err(reason) => format!("{:15}  {name}: not tuned, as {reason}", ""),
            };
            console::print(format!("  {:>4.1}% {line}\n", 100.0 * share));
            rejected.iter().for_each(|fault| console::print(format!("    rejected {fault}\n")));
            speedups
                .iter()
                .for_each(|own| (times, shares) = ([0, 1].map(|side| times[side] + share / own[side]), shares + share));
        },
    )?;
    if tunings.pipelines.is_empty() {
        return Err(Failure::could_not_run("no pipeline could be tuned").in_file(&args.shader));
    }
    files::write(&args.output, tunings.json().as_bytes())?;
    let ([plain, tuned], output) = (times.map(|time| shares / time), args.output.display());
    console::print(format!(
        "  {:>4.1}% {plain:>7.2}x {tuned:>5.2}x  in all\n  wrote {output}, for exec --tuning\n",
        100.0 * shares
    ));
    Ok(Status::Fine)
}

fn describe(shader: &Path, workload: &Workload, tuned: &Tuned) -> String {
    let thresholds = |tuning: &Tuning| {
        tuning.thresholds.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    };
    let mut text = format!("{} on {}\n", shader.display(), tuned.tuning.device);
    let mut say = |topic: &str, line: &str| _ = writeln!(text, "  {topic:<10} {line}");
    workload.inputs.iter().enumerate().for_each(|(index, line)| say(if index == 0 { "inputs" } else { "" }, line));
    workload.warnings.iter().for_each(|warning| say("warning", warning));
    say("target", &tuned.tuning.target.to_string());
    let end = if tuned.exhausted { "no new one turned up" } else { "the budget was spent" };
    say("variants", &format!("{} tried, until {end}", tuned.variants));
    tuned
        .rejected
        .iter()
        .for_each(|wrong| say("rejected", &format!("{}: {}", thresholds(&wrong.tuning), wrong.reason)));
    say("plain", &tuned.plain.to_string());
    match tuned.winner {
        Some([whole, gain]) => {
            say("tuned", &whole.to_string());
            say("winner", &format!("{}; against the plain result {gain}", thresholds(&tuned.tuning)));
        }
        None => say("winner", "none; the plain result is kept"),
    }
    text
}
