//! `spvhone opt`: optimizes a shader, or a folder of shaders.

mod flags;
mod paths;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use spvhone_backend::{Optimized, PassRun};
use spvhone_frontend::{self as frontend, Compiled, DebugInfo};

use crate::exit::{Failure, Outcome, Status};
use crate::flags::{OptimizerFlags, SourceFlags};
use crate::guard::{self, Kind};
use crate::seldom::Seldom;
use crate::{console, depfile, files, optimize};
use flags::{ModuleFlags, ValidationFlags};

#[derive(clap::Args)]
#[command(args_override_self = true, mut_arg("assume_spec", |flag| flag.visible_alias("spec")))]
pub struct Args {
    /// A shader, a folder of shaders, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The output file or folder, or - for standard output (the default with --emit asm and ir)
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: asm if OUT ends in .spvasm, else spv]
    #[arg(long, value_enum, ignore_case = true)]
    emit: Option<Emit>,
    /// Write a Make rule that lists the files that each output was made from
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Who reads the depfile; it matters only if an output's path has = or % in it
    #[arg(long, value_enum, value_name = "TOOL", default_value_t, ignore_case = true)]
    depfile_for: depfile::Reader,
    /// Print the IR to standard error after each run of these passes, or of `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_or_all)]
    print_after: Vec<String>,
    /// Say, by source line, what was unrolled, hoisted or recovered, and why a loop or hint was not
    #[arg(long)]
    remarks: bool,
    /// Print the time that each pass took
    #[arg(long)]
    time_passes: bool,
    #[command(flatten)]
    optimizer: OptimizerFlags,
    #[command(flatten)]
    module: Seldom<ModuleFlags>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    validation: Seldom<ValidationFlags>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// A SPIR-V binary
    Spv,
    /// SPIR-V assembly
    Asm,
    /// The optimizer's structured IR
    Ir,
}

impl Emit {
    fn kind(self) -> Kind {
        match self {
            Emit::Spv => Kind::Module,
            Emit::Asm => Kind::Assembly,
            Emit::Ir => Kind::Report,
        }
    }
}

fn pass_or_all(name: &str) -> Result<String, String> {
    if name == "all" { Ok(name.into()) } else { crate::flags::pass(name) }
}

pub fn run(args: &Args) -> Outcome {
    args.optimizer.refuse_application_tuning()?;
    let to_assembly = args.output.as_ref().is_some_and(|path| files::has_extension(path, "spvasm"));
    let emit = args.emit.unwrap_or(if to_assembly { Emit::Asm } else { Emit::Spv });
    let jobs = paths::jobs(args, emit)?;
    let is_folder = args.input.is_dir();
    let output = if is_folder { (args.output.as_deref(), Kind::Folder) } else { (Some(&*jobs[0].1), emit.kind()) };
    let inputs = jobs.iter().map(|(input, _)| input.as_path()).chain(args.optimizer.tuning_file());
    if is_folder || args.depfile.is_some() {
        guard::check([output, (args.depfile.as_deref(), Kind::Report)], inputs)?;
    } else {
        guard::check_names([output], inputs)?;
    }
    let progress = is_folder.then(|| console::progress(jobs.len()));
    let job = |(input, output): &(PathBuf, PathBuf)| {
        let mut notes = String::new();
        let result = optimize(args, emit, input, output, &mut notes);
        if let Err(failure) = &result {
            _ = writeln!(notes, "error: {failure}");
        }
        if !notes.is_empty() {
            let tell = || console::tell(notes.trim_end_matches('\n'));
            progress.as_ref().map_or_else(tell, |bar| bar.suspend(tell));
        }
        progress.iter().for_each(|bar| bar.inc(1));
        result
    };
    let results: Vec<_> = if let [only] = &jobs[..] {
        vec![job(only)]
    } else {
        // As much stack as the main thread has.
        let pool = rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build().map_err(Failure::could_not_run)?;
        pool.install(|| jobs.par_iter().map(job).collect())
    };
    progress.iter().for_each(|bar| bar.finish_and_clear());
    if args.time_passes {
        print_times(results.iter().flatten().flat_map(|done| &done.runs));
    }
    let failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    if is_folder {
        console::tell(format!("{} optimized, {} failed", results.len() - failures.len(), failures.len()));
    }
    if let Some(path) = args.depfile.as_ref().filter(|_| failures.is_empty()) {
        files::write(path, results.iter().flatten().map(|done| &done.rule[..]).collect::<String>().as_bytes())?;
    }
    Ok(failures.iter().fold(Status::Fine, |status, failure| status.and(failure.status)))
}

/// What is left of a shader once it is written.
struct Done {
    runs: Vec<PassRun>,
    /// Its line of the depfile.
    rule: String,
}

/// Optimizes one shader, adding what is to be said of it to `notes`.
fn optimize(args: &Args, emit: Emit, input: &Path, output: &Path, notes: &mut String) -> Result<Done, Failure> {
    let mut source = args.source.options();
    if args.remarks && source.debug == DebugInfo::None {
        source.debug = DebugInfo::Lines;
    }
    let (name, compiled) = files::compile(input, &source)?;
    for written in [output].into_iter().chain(args.depfile.as_deref()).filter(|_| !compiled.includes.is_empty()) {
        guard::check_inputs(written, Kind::Report, compiled.includes.iter().map(PathBuf::as_path))?;
    }
    for warning in &compiled.warnings {
        _ = writeln!(notes, "warning: {warning}");
    }
    let optimized = checked_optimize(args, emit, &compiled).map_err(|failure| failure.in_file(name))?;
    describe(name, &optimized, notes);
    let bytes = match emit {
        Emit::Spv => files::module_bytes(&optimized.words),
        Emit::Asm => frontend::disassemble(&optimized.words)?.into_bytes(),
        Emit::Ir => {
            optimized.ir.ok_or_else(|| Failure::could_not_run("the module has no IR").in_file(name))?.into_bytes()
        }
    };
    let sources = compiled.includes.iter().map(PathBuf::as_path).chain(args.optimizer.tuning_file());
    let sources: Vec<_> = [input].into_iter().filter(|&input| input == name).chain(sources).collect();
    let rule = if args.depfile.is_some() { depfile::rule(output, &sources, args.depfile_for)? } else { String::new() };
    files::write(output, &bytes)?;
    Ok(Done { runs: optimized.runs, rule })
}

fn checked_optimize(args: &Args, emit: Emit, compiled: &Compiled) -> Result<Optimized, Failure> {
    let (flags, target_env) = (&args.validation, args.source.options().target_env);
    let version = (compiled.words[1] >> 8) as u8;
    if let Some(env) = target_env.filter(|env| env.minor_versions().1 < version) {
        return Err(Failure::bad_input(format!("the module is SPIR-V 1.{version}, which {env} does not take")));
    }
    let validation = flags.rules(target_env);
    // No flag of the validator admits all that glslang leaves of HLSL for an optimizer to mend.
    if flags.validate && !flags.skip_validation && !compiled.may_need_legalization() {
        let mut before = validation.clone();
        before.before_hlsl_legalization |= args.module.legalize_hlsl;
        frontend::validate(&compiled.words, &before)?;
    }
    let mut options = args.module.options(&args.optimizer);
    (options.print_ir, options.remarks, options.time_passes) = (emit == Emit::Ir, args.remarks, args.time_passes);
    options.print_after = if args.print_after.iter().any(|name| name == "all") {
        spvhone_backend::pass_names().into_iter().map(String::from).collect()
    } else {
        args.print_after.clone()
    };
    let legalizes = compiled.may_need_legalization() && options.passes.is_none();
    let optimized = optimize::or_refuse(&compiled.words, options)?;
    if legalizes && !flags.skip_validation {
        optimize::check_legalized(&optimized.words)?;
    }
    if let Some(limit) = args.module.max_id_bound.filter(|&limit| optimized.words[3] > limit) {
        let cause = format!("the output's id bound is {}, above --max-id-bound={limit}", optimized.words[3]);
        return Err(Failure::new(Status::Failed, cause));
    }
    if flags.validate {
        frontend::validate(&optimized.words, &validation).map_err(|error| match error {
            frontend::Error::Input(cause) => Failure::new(Status::Failed, format!("the output is {cause}")),
            other => other.into(),
        })?;
    }
    Ok(optimized)
}

fn describe(name: &Path, optimized: &Optimized, notes: &mut String) {
    let name = name.display();
    for run in &optimized.runs {
        if let Some(ir) = &run.ir {
            _ = writeln!(notes, "; {name} after {}{}\n{ir}", run.name, if run.changed { "" } else { " (no change)" });
        }
    }
    for warning in &optimized.warnings {
        _ = writeln!(notes, "warning: {name}: {warning}");
    }
    for remark in &optimized.remarks {
        let place = remark.place.as_ref().map_or(name.to_string(), |(file, line)| format!("{file}:{line}"));
        _ = writeln!(notes, "{place}: remark: {} [{}]", remark.message, remark.pass);
    }
}

fn print_times<'a>(runs: impl Iterator<Item = &'a PassRun>) {
    let mut passes = BTreeMap::<&str, (Duration, usize, usize)>::new();
    for run in runs {
        let (time, count, changed) = passes.entry(run.name).or_default();
        *time += run.time;
        *count += 1;
        *changed += usize::from(run.changed);
    }
    let total: Duration = passes.values().map(|&(time, ..)| time).sum();
    let mut passes: Vec<_> = passes.into_iter().collect();
    passes.sort_by_key(|&(_, (time, ..))| std::cmp::Reverse(time));
    console::tell(format!("{:<24} {:>10} {:>7} {:>7} {:>8}", "pass", "ms", "share", "runs", "changed"));
    for (name, (time, count, changed)) in passes {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        console::tell(format!("{name:<24} {:>10.3} {share:>6.1}% {count:>7} {changed:>8}", time.as_secs_f64() * 1e3));
    }
    console::tell(format!("{:<24} {:>10.3}", "total", total.as_secs_f64() * 1e3));
}
