//! Capabilities, functions and linkage.

use spirv::{Capability, Decoration, ExecutionMode, LinkageType};

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

impl Module {
    /// Whether the module declares a capability in so many words.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.binary_search(&(capability as u32)).is_ok()
    }

    /// Unless the shader asks for this, an offset into a buffer may not wrap at 32 bits, and so fits them.
    pub fn has_wide_offsets(&self) -> bool {
        let wide = [ExecutionMode::Shader64BitIndexingEXT as u32];
        self.directives.iter().any(|found| found.op == Op::ExecutionMode && self.words[found.lits] == wide)
    }

    /// The region of each function.
    pub fn bodies(&self) -> Ids {
        self.functions.iter().map(|&function| self.body(function)).collect()
    }

    /// The functions that are entry points.
    pub fn entry_points(&self) -> impl Iterator<Item = Id> {
        self.directives.iter().filter(|directive| directive.op == Op::EntryPoint).map(|directive| directive.ids[0])
    }

    /// Whether any function is named by an instruction.
    pub fn has_calls(&self) -> bool {
        self.functions.iter().any(|&function| self.uses(function) > 0)
    }

    pub fn is_function_param(&self, id: Id) -> bool {
        let label = self.parent(id);
        self.op(id) == Op::Param && self.op(label) == Op::Region && self.op(self.parent(label)) == Op::Function
    }

    fn linkage(&self, id: Id) -> Option<LinkageType> {
        let found = self.decorations(id).iter().find(|found| found.kind() == Some(Decoration::LinkageAttributes))?;
        LinkageType::from_u32(*self.words[found.lits].last()?)
    }

    /// Whether a function or a variable is exported or imported, so that code outside the module may use it.
    pub fn is_linked(&self, id: Id) -> bool {
        self.is_decorated(id) && self.linkage(id).is_some()
    }

    /// Whether a function is another module's. Its region then holds only a placeholder.
    pub fn is_imported(&self, function: Id) -> bool {
        self.linkage(function) == Some(LinkageType::Import)
    }
}
