//! Source locations and NonSemantic.Shader.DebugInfo.
//!
//! Inside functions, debug instructions become attributes of the code that they describe, so that no pass sees them
//! and they never keep anything alive.

use rustc_hash::FxHashMap;
pub use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::{Id, Ids, Ty};

/// An interned [`Location`]. The default is no location.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Loc(pub(super) u32);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The operands of OpLine: the file's string, the line and the column.
    pub line: Option<(Id, u32, u32)>,
    /// The operands of DebugLine.
    pub debug_line: Option<[Id; 5]>,
    /// The operands of DebugScope: the scope, and the DebugInlinedAt or none.
    pub scope: Option<[Id; 2]>,
}

#[derive(Clone, Default)]
pub struct Debug {
    /// The import of the debug instruction set, and the void type of its instructions.
    pub set: Id,
    pub void: Ty,
    /// For a function, the DebugFunction that it defines.
    pub definitions: FxHashMap<Id, Id>,
    /// For a variable, where its DebugDeclare stands and the operands of that.
    pub declarations: FxHashMap<Id, (Loc, Ids)>,
    /// How many descriptions of local variables the input had.
    pub described: usize,
    pub(super) locations: Vec<Location>,
    pub(super) handles: FxHashMap<Location, Loc>,
}
