//! `spvhone tune`: the variant of a shader that is fastest on a device, and the file that gives it again.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use spvhone_frontend as frontend;
use spvhone_hwtests::tune::{self, TuneError, TuneOptions, Tuned, Tuning};
use spvhone_hwtests::{Executor, Inputs, Tolerance, Workload, is_script};

use crate::exit::{Failure, Outcome, Status};
use crate::flags::{self, OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::{console, files, worker};

#[derive(clap::Args)]
pub struct Args {
    /// A compute or fragment shader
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
    if is_script(&args.shader) {
        return Err(Failure::bad_input("only a single shader can be tuned, not a script").in_file(&args.shader));
    }
    let module = Some(args.output.as_path()).filter(|path| !files::has_extension(path, "json"));
    let tuning_path = module.map_or(args.output.clone(), |module| module.with_extension("tuning.json"));
    guard::check([(module, Kind::Module), (Some(&tuning_path), Kind::Report)], [args.shader.as_path()])?;
    let mut executor = Executor::open(&worker::setup(args.device.clone(), args.timeout)?)?;
    let mut options = TuneOptions::default();
    options.optimizer = args.optimizer.options_on(executor.info());
    options.tolerance = args.tolerance.given();
    options.budget = args.budget;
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
