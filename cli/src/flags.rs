//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use spvhone_backend::{Level, Options, TargetKind};
use spvhone_frontend::{DebugInfo, Language, Peer, SourceOptions, Stage, TargetEnv};
use spvhone_hwtests::target_for;
use spvhone_hwtests::tune::Tuning;
use spvhone_job::DeviceInfo;
use spvhone_layer::tuning::Tunings;

use crate::exit::Failure;
use crate::seldom::Seldom;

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

pub fn define(text: &str) -> Result<(String, String), String> {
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
    /// The cost model: generic, cpu, amd, nvidia or swiftshader
    #[arg(long)]
    target: Option<TargetKind>,
    /// Take the target and its thresholds from a file that `spvhone tune` wrote
    #[arg(long, value_name = "FILE", value_parser = tuning, conflicts_with = "target")]
    tuning: Option<(PathBuf, TuningFile)>,
    /// Set one threshold of the target
    #[arg(long, value_name = "NAME=N", value_delimiter = ',', value_parser = threshold)]
    threshold: Vec<(String, u32)>,
    /// Rely on a spec constant always having this value, which makes it a plain constant
    #[arg(long, value_name = "ID=VALUE", value_delimiter = ',', value_parser = |text: &str| spec_constant(text, '='))]
    assume_spec: Vec<(u32, String)>,
    #[command(flatten)]
    promises: Seldom<Promises>,
    /// Allow float rewrites that change rounding, and that ignore NaN, infinity and the sign of zero
    #[arg(long)]
    fast_math: bool,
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

#[derive(Clone, Debug, Default, clap::Args)]
struct Promises {
    /// Rely on a promise about how the shader is used
    #[arg(long, value_name = "PROMISE", value_delimiter = ',', ignore_case = true)]
    assume: Vec<Assumption>,
    /// Rely on a push constant always having this value
    #[arg(long, value_name = "NAME=VALUE", value_parser = push_constant)]
    assume_push: Vec<(String, String)>,
    /// Rely on a compute shader's subgroups having this size, and on Vulkan 1.1's subgroup operations
    #[arg(long, value_name = "N", value_parser = subgroup_size)]
    assume_subgroup_size: Option<u32>,
    /// Rely on every dispatch having these counts of workgroups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = group_counts)]
    assume_groups: Option<[u32; 3]>,
    /// Rely on a buffer overlapping no other binding
    #[arg(long, value_name = "SET.BINDING", value_delimiter = ',', value_parser = binding)]
    assume_apart: Vec<[u32; 2]>,
    /// Rely on a buffer being bound with a range of this many bytes
    #[arg(long, value_name = "SET.BINDING=BYTES", value_delimiter = ',', value_parser = buffer_length)]
    assume_length: Vec<([u32; 2], u32)>,
}

#[derive(Clone, Debug)]
enum TuningFile {
    Shader(Tuning),
    Application(Tunings),
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Assumption {
    /// No two bindings overlap in memory
    NoAlias,
    /// The device has robustBufferAccess enabled, so that a load out of bounds is harmless
    RobustAccess,
    /// The bound range of every storage buffer is a multiple of 8 bytes
    WholeBuffers,
    /// The device has shaderInt64 enabled
    Int64,
    /// The device has shaderIntegerDotProduct enabled
    DotProduct,
}

impl OptimizerFlags {
    /// Whether `-O` or `-Os` is given.
    pub fn names_a_level(&self) -> bool {
        self.speed || self.size
    }

    pub fn names_a_target(&self) -> bool {
        self.target.is_some() || matches!(self.tuning, Some((_, TuningFile::Shader(_))))
    }

    /// spirv-opt at the same level, and its flag.
    pub fn peer(&self) -> (Peer, &'static str) {
        if self.size { (Peer::Size, "-Os") } else { (Peer::Speed, "-O") }
    }

    pub fn tuning_file(&self) -> Option<&Path> {
        self.tuning.as_ref().map(|(path, _)| path.as_path())
    }

    pub fn application_tuning(&self) -> Option<&Tunings> {
        if let Some((_, TuningFile::Application(tunings))) = &self.tuning { Some(tunings) } else { None }
    }

    /// For a command that cannot follow an application's tuning.
    pub fn refuse_application_tuning(&self) -> Result<(), Failure> {
        let path = self.tuning_file().filter(|_| self.application_tuning().is_some());
        path.map_or(Ok(()), |path| {
            Err(Failure::bad_input("an application's tuning is for exec and compare").in_file(path))
        })
    }

    /// The options, with the target that suits the device unless the flags choose one.
    pub fn options_on(&self, device: &DeviceInfo) -> Options {
        let mut options = self.options();
        if !self.names_a_target() {
            options.target = target_for(device);
        }
        options
    }

    /// The options, with the generic target unless the flags choose one.
    pub fn options(&self) -> Options {
        let (mut options, promises) = (Options::default(), &self.promises);
        options.level = if self.size { Level::Size } else { Level::Speed };
        options.target = self.target.unwrap_or_default();
        options.passes = self.passes.clone();
        options.without = self.without.clone();
        options.strict = self.strict;
        options.opengl_safe_loops = self.opengl_safe_loops;
        options.assume_no_alias = promises.assume.contains(&Assumption::NoAlias);
        options.assume_robust_access = promises.assume.contains(&Assumption::RobustAccess);
        options.apart = promises.assume_apart.clone();
        options.assume_whole_buffers = promises.assume.contains(&Assumption::WholeBuffers);
        options.assume_int64 = promises.assume.contains(&Assumption::Int64);
        options.assume_dot_product = promises.assume.contains(&Assumption::DotProduct);
        (options.subgroup_size, options.groups) = (promises.assume_subgroup_size, promises.assume_groups);
        options.buffer_lengths = promises.assume_length.clone();
        options.push_constants = promises.assume_push.clone();
        options.spec_constants = self.assume_spec.clone();
        options.fast_math = self.fast_math;
        if let Some((_, TuningFile::Shader(tuning))) = &self.tuning {
            tuning.apply(&mut options);
        }
        options.tuning.extend(self.threshold.iter().cloned());
        options
    }
}

/// The flags that give these options.
pub fn spelling(options: &Options) -> String {
    let level = if options.level == Level::Size { "-Os" } else { "-O" };
    let mut words = vec![level.into(), format!("--target {}", options.target)];
    words.extend(options.passes.iter().map(|passes| format!("--passes {}", passes.join(","))));
    words.extend(options.without.iter().map(|pass| format!("--without {pass}")));
    words.extend(options.opengl_safe_loops.then(|| "--opengl-safe-loops".into()));
    words.extend(options.assume_no_alias.then(|| "--assume no-alias".into()));
    words.extend(options.assume_robust_access.then(|| "--assume robust-access".into()));
    words.extend(options.apart.iter().map(|[set, binding]| format!("--assume-apart {set}.{binding}")));
    words.extend(options.assume_whole_buffers.then(|| "--assume whole-buffers".into()));
    words.extend(options.assume_int64.then(|| "--assume int64".into()));
    words.extend(options.assume_dot_product.then(|| "--assume dot-product".into()));
    words.extend(options.subgroup_size.map(|size| format!("--assume-subgroup-size {size}")));
    words.extend(options.groups.map(|[x, y, z]| format!("--assume-groups {x},{y},{z}")));
    let lengths = options.buffer_lengths.iter();
    words.extend(lengths.map(|([set, binding], bytes)| format!("--assume-length {set}.{binding}={bytes}")));
    words.extend(options.push_constants.iter().map(|(name, value)| format!("--assume-push {name}={value}")));
    words.extend(options.spec_constants.iter().map(|(id, value)| format!("--assume-spec {id}={value}")));
    words.extend(options.tuning.iter().map(|(name, value)| format!("--threshold {name}={value}")));
    words.extend(options.fast_math.then(|| "--fast-math".into()));
    words.join(" ")
}

/// `2.5`, `2.5s`, `500ms` or `2m`.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let mut units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("", 1.0)].into_iter();
    let seconds = units.find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let sensible = seconds.filter(|&seconds| seconds > 0.0 && seconds <= 1e7);
    sensible.map(Duration::from_secs_f64).ok_or_else(|| "expected a positive time, such as 30, 500ms or 2m".into())
}

/// `5` or `5%`.
pub fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or_else(|| "expected a percentage, such as 5".into())
}

/// The two sides of `NAME=VALUE`, neither of them empty.
fn assignment(text: &str, separator: char) -> Option<(String, String)> {
    let (name, value) = text.split_once(separator).map(|(name, value)| (name.trim(), value.trim()))?;
    (!name.is_empty() && !value.is_empty()).then(|| (name.into(), value.into()))
}

pub fn spec_constant(text: &str, separator: char) -> Result<(u32, String), String> {
    let pair = assignment(text, separator).and_then(|(id, value)| Some((id.parse().ok()?, value)));
    pair.ok_or_else(|| format!("expected a constant's id and a value, such as 0{separator}64"))
}

fn threshold(text: &str) -> Result<(String, u32), String> {
    let names: Vec<_> = spvhone_backend::knobs().iter().map(|knob| knob.name).collect();
    let pair = assignment(&text.to_ascii_lowercase().replace('-', "_"), '=');
    pair.and_then(|(name, value)| Some((name, value.parse().ok()?)))
        .filter(|(name, _)| names.contains(&name.as_str()))
        .ok_or_else(|| format!("expected a whole number for one of {}", names.join(", ")))
}

fn subgroup_size(text: &str) -> Result<u32, String> {
    let size = text.trim().parse().ok().filter(|&size: &u32| size.is_power_of_two() && size <= 128);
    size.ok_or_else(|| "expected a power of two up to 128".into())
}

fn group_counts(text: &str) -> Result<[u32; 3], String> {
    let counts: Option<Vec<u32>> =
        text.split(',').map(|count| count.trim().parse().ok().filter(|&count| count > 0)).collect();
    let counts =
        counts.filter(|counts| counts.len() <= 3).ok_or("expected up to three positive counts, such as 64,2")?;
    Ok([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)))
}

fn binding(text: &str) -> Result<[u32; 2], String> {
    let numbers = assignment(text, '.').and_then(|(set, binding)| Some([set.parse().ok()?, binding.parse().ok()?]));
    numbers.ok_or_else(|| "expected a set and a binding, such as 0.1".into())
}

fn buffer_length(text: &str) -> Result<([u32; 2], u32), String> {
    let pair = assignment(text, '=').and_then(|(place, bytes)| Some((binding(&place).ok()?, bytes.parse().ok()?)));
    pair.ok_or_else(|| "expected a set, a binding and bytes, such as 0.1=4096".into())
}

fn push_constant(text: &str) -> Result<(String, String), String> {
    assignment(text, '=').ok_or_else(|| "expected a member's name and a value, such as count=4096".into())
}

fn tuning(path: &str) -> Result<(PathBuf, TuningFile), String> {
    let file = match Tunings::load(path.as_ref()).map_err(|cause| format!("{path}: {cause}"))? {
        Some(tunings) => TuningFile::Application(tunings),
        None => TuningFile::Shader(Tuning::load(path.as_ref()).map_err(|error| error.to_string())?),
    };
    Ok((path.into(), file))
}

/// Checks the name of a pass.
pub fn pass(name: &str) -> Result<String, String> {
    let (name, names) = (name.trim().to_ascii_lowercase(), spvhone_backend::pass_names());
    if names.contains(&name.as_str()) { Ok(name) } else { Err(format!("the passes are {}", names.join(", "))) }
}
