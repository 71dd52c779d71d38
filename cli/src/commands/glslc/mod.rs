//! `spvhone glslc`, and spvhone under that name: compiles as glslc does, with our optimizer for `-O`.

mod flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use spvhone_backend::{Level, Options};
use spvhone_frontend::{self as frontend, Compiled, DebugInfo, SourceOptions, Stage};

use crate::exit::{Failure, Outcome, Status};
use crate::guard::{self, Kind};
use crate::{console, depfile, files, optimize};
use flags::{Flags, Format, Product};

const HELP: &str = "Usage: glslc [FLAGS] FILE...

spvhone in place of glslc. FILE may be - for standard input.

  -c, -S, -E, -M         Write a module for each file, assembly, the preprocessed text, or a Make rule
  -o FILE                The output, or - for standard output
  -mfmt=bin|num|c        A module as bytes, as numbers, or as a C initializer
  -O, -Os, -O0           Optimize for speed, for size, or not at all (the default)
  -g                     Keep names and lines
  -DNAME[=VALUE], -IDIR  Define a macro; look for includes in a folder
  -MD, -MF FILE, -MT T   Also write a Make rule: to OUTPUT.d or FILE, for the output or T
  -Werror, -w            Fail on a warning; print none
  -x glsl|hlsl, -fshader-stage=STAGE, -fentry-point=NAME   For the files that follow
  --target-env=vulkan1.x, --target-spv=spv1.x              By default vulkan1.0
";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let is_given = |names: &[&str]| args.arguments.iter().any(|argument| names.iter().any(|name| argument == name));
    if is_given(&["--help", "-h", "--version"]) {
        let version = concat!("spvhone ", env!("CARGO_PKG_VERSION"), "\n");
        console::print(if is_given(&["--version"]) { version } else { HELP });
        return Ok(Status::Fine);
    }
    let flags = Flags::parse(&args.arguments)?;
    let failures = flags.inputs().filter_map(|(input, options)| build(&flags, input, &options).err());
    Ok(failures.fold(Status::Fine, |status, failure| {
        console::tell(format!("error: {failure}"));
        status.and(failure.status)
    }))
}

fn build(flags: &Flags, input: &Path, options: &SourceOptions) -> Result<(), Failure> {
    let (name, compiled) = files::compile(input, options)?;
    if let Some(first) = compiled.warnings.first().filter(|_| flags.are_warnings_errors && !flags.is_quiet) {
        return Err(Failure::bad_input(format!("{first} [-Werror]")));
    }
    let (module, mut warnings) = (module_path(flags, input), compiled.warnings.clone());
    let sources: Vec<_> = [input]
        .into_iter()
        .filter(|&input| input == name)
        .chain(compiled.includes.iter().map(|path| &**path))
        .collect();
    let rule = || depfile::rule(flags.rule_target.as_ref().unwrap_or(&module), &sources, Default::default());
    let printed = || flags.output.clone().unwrap_or("-".into());
    let mut outputs = vec![match flags.product {
        Product::Rule => (flags.depfile.clone().unwrap_or_else(printed), rule()?.into_bytes()),
        Product::Preprocessed => (printed(), compiled.text.clone().unwrap_or_default().into_bytes()),
        _ => {
            let words = finished(flags, options, &compiled, &mut warnings).map_err(|failure| failure.in_file(name))?;
            (module.clone(), formatted(flags, &words)?)
        }
    }];
    if flags.has_depfile && flags.product != Product::Rule {
        let named =
            flags.depfile.clone().or_else(|| (module != Path::new("-")).then(|| module.with_added_extension("d")));
        outputs.push((named.ok_or_else(|| Failure::bad_input("with -o -, -MD needs -MF"))?, rule()?.into_bytes()));
    }
    warnings.iter().filter(|_| !flags.is_quiet).for_each(|warning| console::tell(format!("warning: {warning}")));
    outputs.iter().try_for_each(|(path, _)| guard::check_inputs(path, Kind::Report, sources.iter().copied()))?;
    outputs.iter().try_for_each(|(path, bytes)| files::write(path, bytes))
}

/// `a.vert` gives `a.vert.spv` and `a.glsl` gives `a.spv`, in the working folder.
fn module_path(flags: &Flags, input: &Path) -> PathBuf {
    let name = Path::new(input.file_name().filter(|_| input != Path::new("-")).unwrap_or("a".as_ref()));
    let names_stage = name.extension().is_some_and(|ending| ending.to_string_lossy().parse::<Stage>().is_ok());
    let ending = if flags.product == Product::Assembly { "spvasm" } else { "spv" };
    match flags.output.clone().filter(|_| flags.product < Product::Preprocessed) {
        Some(output) => output,
        None if flags.product == Product::Program => "a.spv".into(),
        None if names_stage => name.with_added_extension(ending),
        None => name.with_extension(ending),
    }
}

fn finished(
    flags: &Flags,
    source: &SourceOptions,
    compiled: &Compiled,
    warnings: &mut Vec<String>,
) -> Result<Vec<u32>, Failure> {
    let Some(level) = flags.level.or(compiled.may_need_legalization().then_some(Level::Legalize)) else {
        return Ok(compiled.words.clone());
    };
    let mut options = Options::default();
    (options.level, options.strip_debug) = (level, level != Level::Legalize && source.debug == DebugInfo::None);
    let optimized = optimize::or_refuse(&compiled.words, options)?;
    if compiled.may_need_legalization() {
        optimize::check_legalized(&optimized.words)?;
    }
    warnings.extend(optimized.warnings);
    Ok(optimized.words)
}

fn formatted(flags: &Flags, words: &[u32]) -> Result<Vec<u8>, Failure> {
    let numbers = || {
        let line = |words: &[u32]| Vec::from_iter(words.iter().map(|word| format!("{word:#010x}"))).join(",");
        Vec::from_iter(words.chunks(4).map(line)).join(",\n")
    };
    Ok(match flags.format {
        _ if flags.product == Product::Assembly => frontend::disassemble(words)?.into_bytes(),
        Format::Binary => files::module_bytes(words),
        Format::Numbers => format!("{}\n", numbers()).into_bytes(),
        Format::C => format!("{{{}}}\n", numbers()).into_bytes(),
    })
}
