//! Lines, scopes and descriptions of variables inside functions.

use super::{Words, Writer};
use crate::grammar::Op;
use crate::ir::{DebugOp, Id, Loc};

impl Writer<'_> {
    pub(super) fn debug_instruction(&mut self, op: DebugOp, operands: &[Id]) {
        let operands: Words = operands.iter().filter(|id| id.is_some()).map(|&id| self.id(id)).collect();
        self.numbered_debug_instruction(op, &operands);
    }

    pub(super) fn numbered_debug_instruction(&mut self, op: DebugOp, operands: &[u32]) {
        let (void, set) = (self.id(self.m.debug.void), self.id(self.m.debug.set));
        let mut words = Words::from_slice(&[void, self.fresh(), set, op as u32]);
        words.extend_from_slice(operands);
        self.raw(Op::ExtInst, &words);
    }

    /// Says with OpLine alone that what follows comes from `to`: all that may stand before a variable or a function.
    pub(super) fn change_line(&mut self, from: Loc, to: Loc) {
        match self.m.location(to).line {
            line if line == self.m.location(from).line => {}
            Some((file, line, column)) => {
                let file = self.id(file);
                self.raw(Op::Line, &[file, line, column]);
            }
            None => self.raw(Op::NoLine, &[]),
        }
    }

    pub(super) fn change_location(&mut self, from: Loc, to: Loc) {
        let (old, new) = (self.m.location(from), self.m.location(to));
        match new.scope {
            scope if scope == old.scope => {}
            Some(scope) => self.debug_instruction(DebugOp::DebugScope, &scope),
            None => self.debug_instruction(DebugOp::DebugNoScope, &[]),
        }
        match new.debug_line {
            line if line == old.debug_line => {}
            Some(line) => self.debug_instruction(DebugOp::DebugLine, &line),
            None => self.debug_instruction(DebugOp::DebugNoLine, &[]),
        }
        self.change_line(from, to);
    }
}
