//! What the caller asks of the optimizer.

/// What to optimize for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `-O`: the shader's run time.
    #[default]
    Speed,
    /// `-Os`: the module's size.
    Size,
}

/// The kind of device whose cost model decides what pays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetKind {
    /// Safe to ship to any GPU.
    #[default]
    Generic,
    /// Software drivers, such as lavapipe and SwiftShader.
    Cpu,
    /// AMD GPUs.
    Amd,
    /// NVIDIA GPUs.
    Nvidia,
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
    /// Keep the printed IR after each run of these passes, in [`PassRun::ir`](crate::PassRun::ir).
    pub print_after: Vec<String>,
    /// Keep the final printed IR, in [`Optimized::ir`](crate::Optimized::ir).
    pub print_ir: bool,
    /// Leave loops that access storage buffers or images as they are in `recover-loops`: NVIDIA's OpenGL compiler
    /// fails on them as for-loops.
    pub opengl_safe_loops: bool,
}
