//! Source locations and NonSemantic.Shader.DebugInfo.
//!
//! Inside functions, debug instructions become attributes of the code that they describe, so that no pass sees them
//! and they never keep anything alive.

use rustc_hash::{FxHashMap, FxHashSet};
pub use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::{Id, Ids, Module, decode_string};
use crate::grammar::Op;

/// An interned [`Location`]. The default is no location.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Loc(u32);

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
    pub void: Id,
    /// For a function, the DebugFunction that it defines.
    pub definitions: FxHashMap<Id, Id>,
    /// For a variable, where its DebugDeclare stands and the operands of that.
    pub declarations: FxHashMap<Id, (Loc, Ids)>,
    /// How many descriptions of local variables the input had.
    pub described: usize,
    locations: Vec<Location>,
    handles: FxHashMap<Location, Loc>,
}

impl Module {
    pub fn intern_location(&mut self, location: Location) -> Loc {
        if location == Location::default() {
            return Loc::default();
        }
        let Debug { locations, handles, .. } = &mut self.debug;
        *handles.entry(location).or_insert_with(|| {
            locations.push(location);
            Loc(locations.len() as u32)
        })
    }

    pub fn location(&self, loc: Loc) -> Location {
        loc.0.checked_sub(1).map_or_else(Location::default, |index| self.debug.locations[index as usize])
    }

    /// Which debug instruction a global is, if it is one.
    pub fn debug_op(&self, id: Id) -> Option<DebugOp> {
        let extended = matches!(self.op(id), Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        (extended && self.arg(id, 0) == self.debug.set).then(|| DebugOp::from_u32(self.lits(id)[0]))?
    }

    pub fn intern_debug(&mut self, op: DebugOp, operands: &[Id]) -> Id {
        let args: Ids = std::iter::once(self.debug.set).chain(operands.iter().filter_map(|id| id.get())).collect();
        self.intern(Op::ExtInst, self.debug.void, &args, &[op as u32])
    }

    /// Removes global variables that no function uses, also from the interfaces and from their descriptions.
    pub fn remove_variables(&mut self, variables: &FxHashSet<Id>) {
        for directive in self.directives.iter_mut().filter(|directive| directive.op == Op::EntryPoint) {
            directive.ids.retain(|id| !variables.contains(id));
        }
        self.globals.retain(|global| !variables.contains(global));
        for &variable in variables {
            if self.uses(variable) > 0 {
                let none = self.intern_debug(DebugOp::DebugInfoNone, &[]);
                self.replace_uses(variable, none);
            }
        }
    }

    /// Drops all that refers to the debug instruction set. OpLine stays.
    pub fn forget_debug_descriptions(&mut self) {
        self.debug.locations.iter_mut().for_each(|location| (location.debug_line, location.scope) = (None, None));
        self.debug = Debug { locations: std::mem::take(&mut self.debug.locations), ..Debug::default() };
    }

    /// The file and line that an instruction came from.
    pub fn place(&self, inst: Id) -> Option<(String, u32)> {
        let location = self.location(self[inst].loc);
        let (file, line) = match (location.line, location.debug_line) {
            (Some((file, line, _)), _) => (file, line),
            (_, Some([source, line, ..])) => (self.arg(source, 1), self.int(line)? as u32),
            _ => return None,
        };
        Some((decode_string(self.lits(file)), line))
    }

    /// The location of a callee's instruction once it is inlined at `call`.
    pub fn inlined_location(&mut self, loc: Loc, call: Loc) -> Loc {
        let (mut location, site) = (self.location(loc), self.location(call));
        if let (Some([scope, inlined]), Some([outer, outer_inlined])) = (location.scope, site.scope) {
            let line = site.debug_line.map_or_else(|| self.uint(site.line.map_or(0, |line| line.1)), |line| line[1]);
            let mut at = self.intern_debug(DebugOp::DebugInlinedAt, &[line, outer, outer_inlined]);
            let earlier = std::iter::successors(inlined.get(), |&link| self.arg(link, 3).get());
            for link in earlier.take(super::MAX_NESTING).collect::<Vec<_>>().into_iter().rev() {
                at = self.intern_debug(DebugOp::DebugInlinedAt, &[self.arg(link, 1), self.arg(link, 2), at]);
            }
            location.scope = Some([scope, at]);
        }
        self.intern_location(location)
    }
}
