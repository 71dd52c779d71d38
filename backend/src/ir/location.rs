//! Source locations and NonSemantic.Shader.DebugInfo.
//!
//! Inside functions, debug instructions become attributes of the code that they describe, so that no pass sees them
//! and they never keep anything alive. So do the values of source variables: each instruction says what they are when it
//! runs, as it says its line. That stays true wherever it is moved or copied, and the writer says only what changes.

use std::hash::Hash;
use std::sync::Arc;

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
    /// What source variables hold before the instruction runs. These are no uses: a value may be gone.
    pub values: Bindings,
    /// On a variable or a pointer parameter, the pieces that lie in it: those that are bound to itself.
    pub declared: Bindings,
}

/// An interned [`Description`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Piece(pub(super) u32);

/// A source variable in one instance of its function, or a part of that.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Description {
    /// The DebugLocalVariable.
    pub variable: Id,
    /// The DebugInlinedAt, or none.
    pub inlined: Id,
    pub expression: Id,
    /// The constants that select the part.
    pub indices: Ids,
    /// The OpUndef that says that its value is gone.
    pub gone: Id,
}

/// An interned list of pieces, each with its value or none. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Bindings(pub(super) u32);

/// How many pieces an instruction knows the values of. Those that came first go first.
pub const MAX_BINDINGS: usize = 96;

/// Numbers distinct items from one on.
#[derive(Clone)]
pub(super) struct Interner<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32
        })
    }

    pub fn get(&self, number: u32) -> Option<&T> {
        self.items.get(number.checked_sub(1)? as usize)
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Debug {
    /// The import of the debug instruction set, and the void type of its instructions.
    pub set: Id,
    pub void: Ty,
    /// For a function, the DebugFunction that it defines.
    pub definitions: FxHashMap<Id, Id>,
    pub(super) locations: Interner<Location>,
    pub(super) descriptions: Interner<Description>,
    pub(super) bindings: Interner<Arc<[(Piece, Id)]>>,
}
