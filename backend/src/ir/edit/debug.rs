//! Making and dropping debug information.

use crate::grammar::Op;
use crate::ir::{Debug, DebugOp, Id, Ids, Loc, Location, Module};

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

    pub fn intern_debug(&mut self, op: DebugOp, operands: &[Id]) -> Id {
        let args: Ids = std::iter::once(self.debug.set).chain(operands.iter().filter_map(|id| id.get())).collect();
        self.intern(Op::ExtInst, self.debug.void, &args, &[op as u32])
    }

    /// Drops all that refers to the debug instruction set. OpLine stays.
    pub fn forget_debug_descriptions(&mut self) {
        self.debug.locations.iter_mut().for_each(|location| (location.debug_line, location.scope) = (None, None));
        self.debug = Debug { locations: std::mem::take(&mut self.debug.locations), ..Debug::default() };
    }
}
