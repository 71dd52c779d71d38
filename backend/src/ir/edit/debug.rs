//! Making and dropping debug information.

use crate::grammar::Op;
use crate::ir::{Debug, DebugOp, Id, Ids, Loc, Location, Module};

impl Module {
    pub fn intern_location(&mut self, location: Location) -> Loc {
        if location == Location::default() {
            return Loc::default();
        }
        Loc(self.debug.locations.number(location))
    }

    pub fn intern_debug(&mut self, op: DebugOp, operands: &[Id]) -> Id {
        let args: Ids = std::iter::once(self.debug.set).chain(operands.iter().filter_map(|id| id.get())).collect();
        self.intern(Op::ExtInst, self.debug.void, &args, &[op as u32])
    }

    /// Drops all that refers to the debug instruction set. OpLine stays.
    pub fn forget_debug_descriptions(&mut self) {
        let all = self.debug.locations.items_mut().iter_mut();
        all.for_each(|location| *location = Location { line: location.line, ..Location::default() });
        self.debug = Debug { locations: std::mem::take(&mut self.debug.locations), ..Debug::default() };
    }
}
