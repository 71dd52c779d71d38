//! Flags that several commands share.

use std::path::PathBuf;

use spvhone_backend::frontend::{DebugInfo, Language, SourceOptions, Stage, TargetEnv};
use spvhone_backend::{Level, Options, TargetKind};

/// How sources are compiled.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceFlags {
    /// Look for #include files in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro (as 1 without a value), or set a WGSL override
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    defines: Vec<(String, String)>,
    /// spv, spvasm, glsl, hlsl or wgsl [default: by name and content]
    #[arg(short = 'x', long)]
    language: Option<Language>,
    /// vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rint, rahit, rchit, rmiss or rcall [default: by name]
    #[arg(long)]
    stage: Option<Stage>,
    /// The entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, or spv1.0 to spv1.6 [default: vulkan1.1; vulkan1.2 for mesh and ray stages]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Compile with line information
    #[arg(short = 'g', long)]
    lines: bool,
    /// Compile with NonSemantic debug information
    #[arg(long)]
    debug_info: bool,
}

impl SourceFlags {
    pub fn options(&self) -> SourceOptions {
        let mut options = SourceOptions::default();
        options.include_dirs = self.include_dirs.clone();
        options.defines = self.defines.clone();
        options.language = self.language;
        options.stage = self.stage;
        options.entry = self.entry.clone();
        options.target_env = self.target_env;
        if self.debug_info {
            options.debug = DebugInfo::NonSemantic;
        } else if self.lines {
            options.debug = DebugInfo::Lines;
        }
        options
    }
}

fn define(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') || text.contains('\n') {
        return Err("expected NAME or NAME=VALUE, on one line".into());
    }
    Ok((name.into(), value.into()))
}

/// How shaders are optimized.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Optimizer")]
pub struct OptimizerFlags {
    /// Optimize for speed (the default)
    #[arg(short = 'O', overrides_with_all = ["speed", "size"])]
    speed: bool,
    /// Optimize for size; also written -Os
    #[arg(long = "Os", overrides_with_all = ["speed", "size"])]
    size: bool,
    /// The cost model: generic, cpu, amd or nvidia
    #[arg(long, value_parser = target)]
    pub target: Option<TargetKind>,
    /// Run exactly these passes, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = pass)]
    passes: Option<Vec<String>>,
    /// Leave these passes out
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass)]
    pub without: Vec<String>,
    /// Fail where the input would be kept unchanged with a warning
    #[arg(long)]
    strict: bool,
    /// Recover no for-loop that accesses storage buffers or images: NVIDIA's OpenGL compiler fails on those
    #[arg(long)]
    opengl_safe_loops: bool,
}

impl OptimizerFlags {
    /// The options, with the generic target unless `--target` is given.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.level = if self.size { Level::Size } else { Level::Speed };
        options.target = self.target.unwrap_or_default();
        options.passes = self.passes.clone();
        options.without = self.without.clone();
        options.strict = self.strict;
        options.opengl_safe_loops = self.opengl_safe_loops;
        options
    }
}

/// The flags that give these options.
pub fn spelling(options: &Options) -> String {
    let level = if options.level == Level::Size { "-Os" } else { "-O" };
    let mut words = vec![level.into(), format!("--target {:?}", options.target).to_lowercase()];
    words.extend(options.passes.iter().map(|passes| format!("--passes {}", passes.join(","))));
    words.extend(options.without.iter().map(|pass| format!("--without {pass}")));
    words.extend(options.opengl_safe_loops.then(|| "--opengl-safe-loops".into()));
    words.join(" ")
}

fn target(name: &str) -> Result<TargetKind, String> {
    match name.to_ascii_lowercase().as_str() {
        "generic" => Ok(TargetKind::Generic),
        "cpu" => Ok(TargetKind::Cpu),
        "amd" => Ok(TargetKind::Amd),
        "nvidia" => Ok(TargetKind::Nvidia),
        _ => Err("choose from generic, cpu, amd, nvidia".into()),
    }
}

/// Checks the name of a pass.
pub fn pass(name: &str) -> Result<String, String> {
    let (name, names) = (name.trim().to_ascii_lowercase(), spvhone_backend::pass_names());
    if names.contains(&name.as_str()) { Ok(name) } else { Err(format!("the passes are {}", names.join(", "))) }
}

/// The program's arguments, with `-Os` spelled as clap can parse it.
pub fn arguments() -> impl Iterator<Item = std::ffi::OsString> {
    std::env::args_os().map(|argument| if argument == "-Os" { "--Os".into() } else { argument })
}
