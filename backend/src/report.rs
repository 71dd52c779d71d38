//! What the optimizer hands back.

use std::time::Duration;

/// The result of [`optimize`](crate::optimize).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Optimized {
    /// The module.
    pub words: Vec<u32>,
    /// What the user should know, such as debug information that was dropped.
    pub warnings: Vec<String>,
    /// What was done to loops and hints, and what was not, if [`Options::remarks`](crate::Options::remarks) is set.
    pub remarks: Vec<Remark>,
    /// Each pass run, in order.
    pub runs: Vec<PassRun>,
    /// The final IR, if [`Options::print_ir`](crate::Options::print_ir) is set.
    pub ir: Option<String>,
}

/// One run of one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassRun {
    /// The pass.
    pub name: &'static str,
    /// Whether it changed anything.
    pub changed: bool,
    /// How long it took, if [`Options::time_passes`](crate::Options::time_passes) is set.
    pub time: Duration,
    /// The IR after it, if [`Options::print_after`](crate::Options::print_after) names it.
    pub ir: Option<String>,
}

/// A decision of a pass, by source line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The pass that decided.
    pub pass: &'static str,
    /// The source file and line, if the module has line information.
    pub place: Option<(String, u32)>,
    /// What was done, or why not.
    pub message: String,
}
