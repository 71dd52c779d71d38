//! Debug names, source locations and debug instructions.

use crate::grammar::{Op, ends_string};
use crate::ir::{DebugOp, Id, Loc, Location, Module, Name, Ty, decode_string};

impl Module {
    /// The words of a name's string.
    pub fn name_words(&self, Name(start): Name) -> &[u32] {
        let words = self.words.rest(start as usize);
        &words[..=words.iter().position(|&word| ends_string(word)).unwrap_or(0)]
    }

    pub fn name(&self, id: Id) -> Option<String> {
        (self[id].name != Name::default()).then(|| decode_string(self.name_words(self[id].name)))
    }

    /// The index and name of each named member of a struct.
    pub fn named_members(&self, ty: Ty) -> impl Iterator<Item = (u32, Name)> {
        let rest = &self.member_names[self.member_names.partition_point(|&(other, ..)| other < ty.node())..];
        rest.iter().take_while(move |&&(other, ..)| other == ty.node()).map(|&(_, index, name)| (index, name))
    }

    pub fn member_name(&self, ty: Ty, member: u32) -> Option<String> {
        let (_, name) = self.named_members(ty).find(|&(index, _)| index == member)?;
        Some(decode_string(self.name_words(name)))
    }

    pub fn location(&self, loc: Loc) -> Location {
        loc.0.checked_sub(1).map_or_else(Location::default, |index| self.debug.locations[index as usize])
    }

    /// Which debug instruction a global is, if it is one.
    pub fn debug_op(&self, id: Id) -> Option<DebugOp> {
        let extended = matches!(self.op(id), Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        (extended && self.arg(id, 0) == self.debug.set).then(|| DebugOp::from_u32(self.lits(id)[0]))?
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
}
