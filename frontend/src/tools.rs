//! The assembler, disassembler, validator and optimizer of SPIRV-Tools.

use std::path::Path;

use spirv_tools::assembler::{self, Assembler, AssemblerOptions, DisassembleOptions};
use spirv_tools::opt::{self, Optimizer};
use spirv_tools::val::{self, Validator, ValidatorOptions};

use super::{Compiled, Error, Language, TargetEnv};

/// Where this system's users get the tools.
const SOURCE: &str = if cfg!(target_os = "macos") {
    "as with `brew install spirv-tools`"
} else if cfg!(windows) {
    "which the Vulkan SDK has"
} else {
    "as with `apt install spirv-tools`"
};

/// What [`validate`] holds a module to. Start from `default()` or [`permissive`](Self::permissive) and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Validation {
    /// The environment; by default Vulkan 1.3, which takes every SPIR-V version, or SPIR-V 1.6 for a module that is
    /// yet to be linked.
    pub target_env: Option<TargetEnv>,
    /// spirv-val's `--relax-block-layout`.
    pub relax_block_layout: bool,
    /// spirv-val's `--uniform-buffer-standard-layout`.
    pub uniform_buffer_standard_layout: bool,
    /// spirv-val's `--scalar-block-layout`.
    pub scalar_block_layout: bool,
    /// spirv-val's `--skip-block-layout`.
    pub skip_block_layout: bool,
    /// spirv-val's `--relax-logical-pointer`.
    pub relax_logical_pointer: bool,
    /// spirv-val's `--relax-struct-store`.
    pub relax_struct_store: bool,
    /// spirv-val's `--before-hlsl-legalization`.
    pub before_hlsl_legalization: bool,
}

impl Validation {
    /// Accepts what a device with every layout feature accepts.
    pub fn permissive() -> Self {
        Self { scalar_block_layout: true, ..Self::default() }
    }

    fn options(&self) -> ValidatorOptions {
        ValidatorOptions {
            relax_block_layout: self.relax_block_layout.then_some(true),
            uniform_buffer_standard_layout: self.uniform_buffer_standard_layout,
            scalar_block_layout: self.scalar_block_layout,
            skip_block_layout: self.skip_block_layout,
            relax_logical_pointer: self.relax_logical_pointer,
            relax_struct_store: self.relax_struct_store,
            before_legalization: self.before_hlsl_legalization,
            ..ValidatorOptions::default()
        }
    }
}

/// What [`spirv_opt`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer {
    /// `-O`
    Speed,
    /// `-Os`
    Size,
    /// `--legalize-hlsl`
    Legalize,
}

/// Checks a module with spirv-val. An invalid one is an [`Error::Input`].
pub fn validate(words: &[u32], validation: &Validation) -> Result<(), Error> {
    let default = if is_library(words) { TargetEnv::Spirv1_6 } else { TargetEnv::Vulkan1_3 };
    let env = tool_env(validation.target_env.unwrap_or(default));
    let checked = val::create(Some(env)).validate(words, Some(validation.options()));
    checked.map_err(|error| tool_error("spirv-val", error, |cause| format!("invalid SPIR-V: {cause}")))
}

fn is_library(words: &[u32]) -> bool {
    let pairs = words.get(5..).unwrap_or_default().chunks_exact(2);
    let mut capabilities = pairs.take_while(|pair| pair[0] == 2 << 16 | spirv::Op::Capability as u32);
    capabilities.any(|pair| pair[1] == spirv::Capability::Linkage as u32)
}

/// Prints a module as assembly.
pub fn disassemble(words: &[u32]) -> Result<String, Error> {
    let options = DisassembleOptions {
        color: false,
        indent: true,
        use_friendly_names: true,
        comment: false,
        ..Default::default()
    };
    let text = assembler::create(None).disassemble(words, options);
    text.map(Option::unwrap_or_default)
        .map_err(|error| tool_error("spirv-dis", error, |cause| format!("invalid SPIR-V: {cause}")))
}

/// Runs spirv-opt, keeping bindings and spec constants as spvhone does.
pub fn spirv_opt(words: &[u32], peer: Peer) -> Result<Vec<u32>, Error> {
    // A new optimizer for each call: a compiled one runs its passes only once.
    let mut optimizer = opt::create(Some(tool_env(TargetEnv::Vulkan1_3)));
    match peer {
        Peer::Speed => optimizer.register_performance_passes(),
        Peer::Size => optimizer.register_size_passes(),
        Peer::Legalize => optimizer.register_hlsl_legalization_passes(),
    };
    let validation = Validation { before_hlsl_legalization: peer == Peer::Legalize, ..Validation::permissive() };
    let options = opt::Options {
        validator_options: Some(validation.options()),
        preserve_bindings: true,
        preserve_spec_constants: true,
        ..Default::default()
    };
    match optimizer.optimize(words, &mut |_| (), Some(options)) {
        Ok(binary) => Ok(binary.as_words().to_vec()),
        Err(error) => Err(tool_error("spirv-opt", error, |cause| format!("spirv-opt failed: {cause}"))),
    }
}

pub(super) fn assemble(name: &Path, text: &str, env: Option<TargetEnv>) -> Result<Compiled, Error> {
    let stated = || {
        let mut header = text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with(';'));
        header.find_map(|line| format!("spv{}", line.strip_prefix("; Version:")?.trim()).parse().ok())
    };
    let env = tool_env(env.or_else(stated).unwrap_or(TargetEnv::Vulkan1_1));
    match assembler::create(Some(env)).assemble(text, AssemblerOptions::default()) {
        Ok(binary) => Ok(Compiled::new(binary.as_words().to_vec(), Language::Assembly)),
        Err(error) => {
            // The program prints the place in its message, and the library gives it apart.
            let place = error.diagnostic.as_ref().filter(|_| cfg!(feature = "bundled"));
            let place = place.map(|at| format!("{}: {}: ", at.line + 1, at.column + 1)).unwrap_or_default();
            Err(tool_error("spirv-as", error, |cause| format!("{}:{place}{cause}", name.display())))
        }
    }
}

fn tool_env(env: TargetEnv) -> spirv_tools::TargetEnv {
    env.to_string().parse().expect("the names are those of SPIRV-Tools")
}

/// Tells a tool that did not run from one that refused its input, whose cause `describe` words.
fn tool_error(tool: &str, error: spirv_tools::Error, describe: impl Fn(&str) -> String) -> Error {
    let diagnostic = error.diagnostic.unwrap_or_else(|| String::new().into());
    let cause = format!("{}\n{}", diagnostic.message.trim_start_matches("error: "), diagnostic.notes);
    let cause = cause.trim_end();
    if error.inner == spirv_tools::SpirvResult::Unsupported {
        Error::Tool(format!("cannot run {tool} ({cause}); install SPIRV-Tools, {SOURCE}"))
    } else if error.inner == spirv_tools::SpirvResult::EndOfStream || cause.starts_with("process terminated") {
        Error::Tool(format!("{tool}: {cause}"))
    } else {
        Error::Input(describe(cause))
    }
}

impl Compiled {
    /// The unoptimized module as a driver may be given it, or why it is invalid.
    ///
    /// HLSL that is not valid as it stands is legalized by spirv-opt, so that the original in a comparison shares no
    /// fault with spvhone's passes.
    pub fn valid_words(&self, validation: &Validation) -> Result<Vec<u32>, Error> {
        match validate(&self.words, validation) {
            Err(Error::Input(_)) if self.may_need_legalization() => {
                let words = spirv_opt(&self.words, Peer::Legalize)?;
                validate(&words, validation).map(|()| words)
            }
            checked => checked.map(|()| self.words.clone()),
        }
    }
}
