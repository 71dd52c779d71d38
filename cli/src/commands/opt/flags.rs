//! The flags that only `opt` takes. Most are spirv-opt's.

use spvhone_backend::{Level, Options};
use spvhone_frontend::{TargetEnv, Validation};

use crate::flags::{self, OptimizerFlags};

/// What is kept of a module, and what is fixed in it.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "Module")]
pub struct ModuleFlags {
    /// Change the defaults of spec constants
    #[arg(long, value_name = "\"ID:VALUE ...\"", value_parser = spec_defaults)]
    set_spec_const_default_value: Vec<Defaults>,
    /// Fix every spec constant to its default
    #[arg(long)]
    freeze_spec_const: bool,
    /// Remove names, source text and lines
    #[arg(long)]
    strip_debug: bool,
    /// Remove NonSemantic instructions and HLSL's reflection decorations
    #[arg(long)]
    strip_nonsemantic: bool,
    /// The older name of --strip-nonsemantic
    #[arg(long)]
    strip_reflect: bool,
    /// Remove the descriptor bindings that no code uses
    #[arg(long)]
    remove_unused_bindings: bool,
    /// Remove the capabilities and extensions that the optimized code does not need
    #[arg(long)]
    trim_capabilities: bool,
    /// Keep unused bindings (the default)
    #[arg(long, conflicts_with = "remove_unused_bindings")]
    preserve_bindings: bool,
    /// Keep unused inputs and outputs (always done)
    #[arg(long)]
    preserve_interface: bool,
    /// Keep unused spec constants (always done)
    #[arg(long)]
    preserve_spec_constants: bool,
    /// Number ids without gaps (always done)
    #[arg(long)]
    compact_ids: bool,
    /// Fail if the output's id bound is higher
    #[arg(long, value_name = "N")]
    pub max_id_bound: Option<u32>,
    /// Do only what makes an HLSL front end's output valid; -O and -Os do that too
    #[arg(long)]
    pub legalize_hlsl: bool,
    /// What `drop_in` makes of the name of one of spirv-opt's passes.
    #[arg(long, hide = true, value_delimiter = ',')]
    spirv_opt_pass: Vec<String>,
}

type Defaults = Vec<(u32, String)>;

fn spec_defaults(text: &str) -> Result<Defaults, String> {
    text.split_whitespace().map(|pair| flags::spec_constant(pair, ':')).collect()
}

impl ModuleFlags {
    pub fn options(&self, optimizer: &OptimizerFlags) -> Options {
        let mut options = optimizer.options();
        options.spec_defaults = self.set_spec_const_default_value.concat();
        options.freeze_spec_constants = self.freeze_spec_const;
        options.strip_debug = self.strip_debug;
        options.strip_nonsemantic = self.strip_nonsemantic || self.strip_reflect;
        options.strip_reflect = options.strip_nonsemantic;
        options.remove_unused_bindings = self.remove_unused_bindings;
        options.trim_capabilities = self.trim_capabilities;
        let named = &self.spirv_opt_pass;
        match &mut options.passes {
            Some(passes) => passes.extend(named.iter().cloned()),
            // A level does the work of any pass that is named beside it, and -O that of legalizing too.
            None if optimizer.names_a_level() || (self.legalize_hlsl && !named.is_empty()) => {}
            None if self.legalize_hlsl => options.level = Level::Legalize,
            None if !named.is_empty() || crate::drop_in::is_spirv_opt() => options.passes = Some(named.clone()),
            None => {}
        }
        options
    }
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct ValidationFlags {
    /// Check input and output with spirv-val, for --target-env (by default vulkan1.3)
    #[arg(long)]
    pub validate: bool,
    /// Do not check the input with spirv-val (the default)
    #[arg(long)]
    pub skip_validation: bool,
    /// Allow the layouts of VK_KHR_relaxed_block_layout
    #[arg(long)]
    relax_block_layout: bool,
    /// Allow the layouts of VK_KHR_uniform_buffer_standard_layout
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Allow the layouts of VK_EXT_scalar_block_layout
    #[arg(long)]
    scalar_block_layout: bool,
    /// Do not check block layouts
    #[arg(long)]
    skip_block_layout: bool,
    /// Allow pointers in variables and as results of functions
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Allow a store of one struct type to another with the same layout
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow what an HLSL front end emits before legalization
    #[arg(long)]
    before_hlsl_legalization: bool,
}

impl ValidationFlags {
    pub fn rules(&self, target_env: Option<TargetEnv>) -> Validation {
        let mut rules = Validation::default();
        rules.target_env = target_env;
        rules.relax_block_layout = self.relax_block_layout;
        rules.uniform_buffer_standard_layout = self.uniform_buffer_standard_layout;
        rules.scalar_block_layout = self.scalar_block_layout;
        rules.skip_block_layout = self.skip_block_layout;
        rules.relax_logical_pointer = self.relax_logical_pointer;
        rules.relax_struct_store = self.relax_struct_store;
        rules.before_hlsl_legalization = self.before_hlsl_legalization;
        rules
    }
}
