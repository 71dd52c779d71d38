//! glslc's command line, whose flags are of a kind that clap does not parse.

use std::ffi::OsString;
use std::path::PathBuf;

use spvhone_backend::Level;
use spvhone_frontend::{DebugInfo, SourceOptions, TargetEnv};

use crate::exit::Failure;

/// What is made of each input. Where several are asked for, the last of this list counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    /// One module, by default in `a.spv`.
    #[default]
    Program,
    Module,
    Assembly,
    Preprocessed,
    Rule,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Binary,
    /// Words between commas.
    Numbers,
    /// The same in braces.
    C,
}

#[derive(Default)]
pub struct Flags {
    /// Each with the language, the stage and the entry point that were named last before it.
    inputs: Vec<(PathBuf, SourceOptions)>,
    source: SourceOptions,
    spirv: Option<TargetEnv>,
    pub output: Option<PathBuf>,
    pub product: Product,
    pub format: Format,
    pub level: Option<Level>,
    pub has_depfile: bool,
    pub depfile: Option<PathBuf>,
    pub rule_target: Option<PathBuf>,
    pub are_warnings_errors: bool,
    pub is_quiet: bool,
}

/// These take a value, joined to them or as the next argument.
const VALUED: [&str; 6] = ["-o", "-I", "-D", "-x", "-MF", "-MT"];

fn bad(cause: impl std::fmt::Display) -> Failure {
    Failure::bad_input(cause)
}

impl Flags {
    pub fn parse(arguments: &[OsString]) -> Result<Flags, Failure> {
        let (mut flags, mut arguments) = (Flags::default(), arguments.iter());
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.to_str().filter(|text| text.starts_with('-') && *text != "-") else {
                flags.inputs.push((argument.into(), flags.source.clone()));
                continue;
            };
            match VALUED.into_iter().find_map(|name| Some((name, flag.strip_prefix(name)?))) {
                Some((name, "")) => {
                    flags.set(name, arguments.next().ok_or_else(|| bad(format!("{name} needs a value")))?.into())?
                }
                Some((name, value)) => flags.set(name, value.into())?,
                None => flags.switch(flag)?,
            }
        }
        let needs_names = flags.output.is_some() || flags.depfile.is_some() || flags.rule_target.is_some();
        match flags.inputs.len() {
            0 => Err(bad("no input files")),
            2.. if needs_names => Err(bad("-o, -MF and -MT are for one input, and there are several")),
            2.. if flags.product == Product::Program => Err(bad("modules are not linked; compile each with -c")),
            _ if flags.format != Format::Binary && flags.product > Product::Module => {
                Err(bad("-mfmt is for modules, and not for -S, -E or -M"))
            }
            _ => Ok(flags),
        }
    }

    fn set(&mut self, name: &str, value: PathBuf) -> Result<(), Failure> {
        let text = value.to_string_lossy().into_owned();
        match name {
            "-o" => self.output = Some(value),
            "-I" => self.source.include_dirs.push(value),
            "-MF" => self.depfile = Some(value),
            "-MT" => self.rule_target = Some(value),
            "-x" => self.source.language = Some(text.parse().map_err(bad)?),
            // Without a value, glslc defines a macro as nothing.
            _ => {
                let text = if text.contains('=') { text } else { text + "=" };
                self.source.defines.push(crate::flags::define(&text).map_err(|cause| bad(format!("-D: {cause}")))?);
            }
        }
        Ok(())
    }

    fn switch(&mut self, flag: &str) -> Result<(), Failure> {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-c", "") => self.product = self.product.max(Product::Module),
            ("-S", "") => self.product = self.product.max(Product::Assembly),
            ("-E", "") => self.product = self.product.max(Product::Preprocessed),
            ("-M" | "-MM", "") => self.product = Product::Rule,
            ("-MD", "") => self.has_depfile = true,
            ("-O0", "") => self.level = None,
            ("-O", "") => self.level = Some(Level::Speed),
            ("-Os", "") => self.level = Some(Level::Size),
            ("-g", "") => self.source.debug = DebugInfo::Lines,
            ("-Werror", "") => self.are_warnings_errors = true,
            ("-w", "") => self.is_quiet = true,
            ("-fpreserve-bindings", "") => {}
            ("-mfmt", "bin") => self.format = Format::Binary,
            ("-mfmt", "num") => self.format = Format::Numbers,
            ("-mfmt", "c") => self.format = Format::C,
            ("-mfmt", other) => return Err(bad(format!("unknown format \"{other}\"; choose from bin, num, c"))),
            ("-fshader-stage", stage) => self.source.stage = Some(stage.parse().map_err(bad)?),
            ("-fentry-point", name) => self.source.entry = Some(name.into()),
            ("--target-env", env) => self.source.target_env = Some(env.parse().map_err(bad)?),
            ("--target-spv", env) => self.spirv = Some(env.parse().map_err(bad)?),
            _ => {
                return Err(bad(format!(
                    "glslc's {flag} is not implemented; leave it out, or run glslc for this shader"
                )));
            }
        }
        Ok(())
    }

    /// Each input with its options.
    pub fn inputs(&self) -> impl Iterator<Item = (&PathBuf, SourceOptions)> {
        let env = self.source.target_env.unwrap_or(TargetEnv::Vulkan1_0);
        let env = self.spirv.filter(|spirv| spirv.minor_versions().1 != env.minor_versions().1).unwrap_or(env);
        self.inputs.iter().map(move |(path, own)| {
            let mut options = self.source.clone();
            (options.language, options.stage, options.entry) = (own.language, own.stage, own.entry.clone());
            // As with glslc, the only input takes these from after it too.
            if self.inputs.len() == 1 {
                options = self.source.clone();
            }
            options.target_env = Some(env);
            options.only_preprocesses = self.product >= Product::Preprocessed;
            (path, options)
        })
    }
}
