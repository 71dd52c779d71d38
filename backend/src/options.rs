//! What the caller asks of the optimizer.

use spvhone_frontend::named;

/// What to optimize for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `-O`: the shader's run time.
    #[default]
    Speed,
    /// `-Os`: the module's size.
    Size,
    /// Only what turns a front end's not yet valid HLSL output into valid SPIR-V.
    Legalize,
}

named! {
    /// The kind of device whose cost model decides what pays.
    #[derive(Default)]
    TargetKind, "target" {
        /// Safe to ship to any GPU.
        #[default]
        Generic = "generic",
        /// Software drivers, such as lavapipe and SwiftShader.
        Cpu = "cpu",
        /// AMD GPUs.
        Amd = "amd",
        /// NVIDIA GPUs.
        Nvidia = "nvidia",
        /// SwiftShader alone.
        SwiftShader = "swiftshader",
    }
}

impl TargetKind {
    /// The one that suits a device, by whether it is a software driver and by its PCI vendor id.
    pub fn for_device(is_software: bool, vendor_id: u32) -> Self {
        match vendor_id {
            0x1ae0 if is_software => Self::SwiftShader,
            _ if is_software => Self::Cpu,
            0x1002 => Self::Amd,
            0x10de => Self::Nvidia,
            _ => Self::Generic,
        }
    }
}

/// Options of [`optimize`](crate::optimize). Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What to optimize for.
    pub level: Level,
    /// The cost model.
    pub target: TargetKind,
    /// Run exactly these passes, in this order, in place of the level's.
    pub passes: Option<Vec<String>>,
    /// Leave these passes out.
    pub without: Vec<String>,
    /// Stop after this many pass runs: the way to find the pass that changes a result.
    pub pass_limit: Option<usize>,
    /// Fail where the input would otherwise be returned unchanged with a warning.
    pub strict: bool,
    /// Say what was done to loops and hints and what was not, in [`Optimized::remarks`](crate::Optimized::remarks).
    pub remarks: bool,
    /// Measure each pass run, in [`PassRun::time`](crate::PassRun::time).
    pub time_passes: bool,
    /// Keep the printed IR after each run of these passes, in [`PassRun::ir`](crate::PassRun::ir).
    pub print_after: Vec<String>,
    /// Keep the final printed IR, in [`Optimized::ir`](crate::Optimized::ir).
    pub print_ir: bool,
    /// Leave loops that access storage buffers or images as they are in `recover-loops`: NVIDIA's OpenGL compiler
    /// fails on them as for-loops.
    pub opengl_safe_loops: bool,
    /// Allow float rewrites that change rounding, or that are wrong for NaN, infinity or the sign of zero.
    pub fast_math: bool,
    /// Take buffers on different bindings not to overlap.
    pub assume_no_alias: bool,
    /// Take reads outside a bound buffer to be harmless, as with `robustBufferAccess`.
    pub assume_robust_access: bool,
    /// Take the buffers at these sets and bindings to overlap no other binding, where either can be written.
    pub apart: Vec<[u32; 2]>,
    /// Take the bound range of every storage buffer to be a multiple of 8 bytes.
    pub assume_whole_buffers: bool,
    /// Take `shaderInt64` to be enabled. The result may declare that capability.
    pub assume_int64: bool,
    /// Take `shaderIntegerDotProduct` to be enabled. The result may declare its capabilities and its extension.
    pub assume_dot_product: bool,
    /// Take a compute shader's subgroups to have this size, and to be full if it divides the workgroup's width. The
    /// result may need Vulkan 1.1, with basic, ballot, arithmetic and shuffle subgroup operations.
    pub subgroup_size: Option<u32>,
    /// Take every dispatch to have these counts of workgroups, and to start at the first.
    pub groups: Option<[u32; 3]>,
    /// Take the buffers at these sets and bindings to be bound with ranges of this many bytes.
    pub buffer_lengths: Vec<([u32; 2], u32)>,
    /// Fix specialization constants, by id. A value is read as the constant's type: `7`, `-1`, `0x10`, `0.5`, `true`.
    /// A float may also be `nan`, `inf`, a denormal, or all of its bits: `0x3f800000`.
    pub spec_constants: Vec<(u32, String)>,
    /// Fix specialization constants, by id, to the little-endian bytes of a `VkSpecializationMapEntry`: four for a
    /// boolean. As in Vulkan, an id that the module lacks has no effect.
    pub spec_bytes: Vec<(u32, Vec<u8>)>,
    /// Change the default values of specialization constants, by id.
    pub spec_defaults: Vec<(u32, String)>,
    /// Fix all other specialization constants at their defaults.
    pub freeze_spec_constants: bool,
    /// Take push constants to have these values, by member name. A vector's lanes are separated by commas.
    pub push_constants: Vec<(String, String)>,
    /// Take push constants to have these bytes from these offsets on, as `vkCmdPushConstants` sets them. A scalar that
    /// they cover only in part, a device address and an element at a computed index are still read at run time.
    pub push_bytes: Vec<(u32, Vec<u8>)>,
    /// Keep only the entry point with this name, and the functions that it calls.
    pub entry_point: Option<String>,
    /// Remove names, lines, source text and debug information.
    pub strip_debug: bool,
    /// Remove all non-semantic instructions and reflection decorations.
    pub strip_nonsemantic: bool,
    /// Remove HLSL's reflection decorations.
    pub strip_reflect: bool,
    /// Remove the descriptor bindings that the optimized code does not use.
    pub remove_unused_bindings: bool,
    /// Remove the capabilities that the optimized code does not need, and the extensions that only they needed.
    pub trim_capabilities: bool,
    /// Set thresholds of the target, by the names that [`knobs`](crate::knobs) lists.
    pub tuning: Vec<(String, u32)>,
}

impl Options {
    pub(crate) fn sets_constants(&self) -> bool {
        self.freeze_spec_constants || self.fixes_some_constants() || !self.spec_defaults.is_empty()
    }

    pub(crate) fn fixes_some_constants(&self) -> bool {
        !self.spec_constants.is_empty() || !self.spec_bytes.is_empty()
    }

    /// The subgroup size, if it is one that a device can have.
    pub(crate) fn lanes(&self) -> Option<u32> {
        self.subgroup_size.filter(|&size| size.is_power_of_two() && size <= 128)
    }

    /// Whether the caller asks for a particular change, so that the input is no answer however small it is.
    pub(crate) fn asks_for_edits(&self) -> bool {
        let strips = self.strip_debug || self.strip_nonsemantic || self.strip_reflect || self.remove_unused_bindings;
        strips
            || self.trim_capabilities
            || self.sets_constants()
            || !self.push_constants.is_empty()
            || !self.push_bytes.is_empty()
            || self.entry_point.is_some()
            || self.passes.is_some()
            || self.pass_limit.is_some()
    }
}
