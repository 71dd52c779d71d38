//! Debug names, source locations and debug instructions.

use crate::grammar::{Op, ends_string};
use crate::ir::{
    Bindings, DebugOp, Description, Id, Loc, Location, MAX_NESTING, Module, Name, Piece, Ty, decode_string,
};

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
        self.debug.locations.get(loc.0).copied().unwrap_or_default()
    }

    /// Whether anything is said of source variables.
    pub fn describes_variables(&self) -> bool {
        !self.debug.descriptions.is_empty()
    }

    pub fn bindings(&self, bindings: Bindings) -> &[(Piece, Id)] {
        self.debug.bindings.get(bindings.0).map_or(&[], |all| all)
    }

    pub fn description(&self, piece: Piece) -> &Description {
        self.debug.descriptions.get(piece.0).expect("a piece is interned")
    }

    /// The pieces that lie in a variable, or behind a parameter.
    pub fn declared_in(&self, pointer: Id) -> impl Iterator<Item = Piece> {
        let all = self.bindings(self.location(self[pointer].loc).declared).iter();
        all.filter(move |&&(_, owner)| owner == pointer).map(|&(piece, _)| piece)
    }

    /// Whether one piece is a part of the other.
    pub fn overlap(&self, a: Piece, b: Piece) -> bool {
        let (a, b) = (self.description(a), self.description(b));
        let may_agree = |(&x, &y): (&Id, &Id)| self.int(x).zip(self.int(y)).is_none_or(|(x, y)| x == y);
        (a.variable, a.inlined) == (b.variable, b.inlined) && a.indices.iter().zip(&b.indices).all(may_agree)
    }

    /// The operands of the DebugScope that a piece belongs to.
    pub fn home(&self, description: &Description) -> [Id; 2] {
        [self.arg(description.variable, 6), description.inlined]
    }

    /// Whether code that is inlined at `inner` runs during the call that is inlined at `outer`. None is the function itself.
    pub fn is_within_call(&self, inner: Id, outer: Id) -> bool {
        let mut calls = std::iter::successors(inner.get(), |&call| self.arg(call, 3).get()).take(MAX_NESTING);
        outer.is_none() || calls.any(|call| call == outer)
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
