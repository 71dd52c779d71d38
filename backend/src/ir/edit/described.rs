//! Keeps what is said of source variables true while the code changes.

use crate::ir::{Bindings, Description, Id, Loc, Location, MAX_BINDINGS, Module, Piece, Ty};

impl Module {
    pub fn intern_piece(&mut self, description: Description) -> Piece {
        Piece(self.debug.descriptions.number(description))
    }

    pub fn part_of_piece(&mut self, whole: Piece, index: u32, ty: Ty) -> Piece {
        let mut description = Description { gone: self.gone(ty), ..self.description(whole).clone() };
        description.indices.push(self.uint(index));
        self.intern_piece(description)
    }

    /// What stands for a value of this type that is gone.
    pub fn gone(&mut self, ty: Ty) -> Id {
        let ty = if ty.is_some() && self.can_merge(ty) { ty } else { self.uint_type() };
        self.undef(ty)
    }

    pub fn intern_bindings(&mut self, all: &[(Piece, Id)]) -> Bindings {
        let latest = &all[all.len().saturating_sub(MAX_BINDINGS)..];
        if latest.is_empty() { Bindings::default() } else { Bindings(self.debug.bindings.number(latest.into())) }
    }

    /// A location with other values.
    pub fn with_values(&mut self, loc: Loc, values: Bindings) -> Loc {
        self.intern_location(Location { values, ..self.location(loc) })
    }

    /// A location with each piece and value mapped.
    pub fn map_bindings(&mut self, loc: Loc, mut map: impl FnMut(&mut Module, Piece, Id) -> (Piece, Id)) -> Loc {
        let mut location = self.location(loc);
        for bindings in [&mut location.values, &mut location.declared] {
            let mut all = self.bindings(*bindings).to_vec();
            all.iter_mut().for_each(|pair| *pair = map(self, pair.0, self.resolve(pair.1)));
            *bindings = self.intern_bindings(&all);
        }
        self.intern_location(location)
    }

    /// Says that exactly these pieces lie in a variable or behind a parameter.
    pub fn set_declared(&mut self, pointer: Id, pieces: &[Piece]) {
        let declared = self.intern_bindings(&Vec::from_iter(pieces.iter().map(|&piece| (piece, pointer))));
        self[pointer].loc = self.intern_location(Location { declared, ..self.location(self[pointer].loc) });
    }

    pub fn declare_in(&mut self, pointer: Id, piece: Piece) {
        let pieces: Vec<_> = self.declared_in(pointer).filter(|&other| other != piece).chain([piece]).collect();
        self.set_declared(pointer, &pieces);
    }

    /// For a pass after which the memory behind a pointer does not always hold what the source put there.
    pub fn forget_declared(&mut self, pointer: Id) {
        if self.describes_variables() && self.declared_in(self.root(pointer)).next().is_some() {
            self.set_declared(self.root(pointer), &[]);
        }
    }

    /// Says that a variable holds one part of what another did.
    pub fn declare_part(&mut self, part: Id, whole: Id, index: u32) {
        for piece in self.declared_in(whole).collect::<Vec<_>>() {
            let piece = self.part_of_piece(piece, index, self.pointee(part));
            self.declare_in(part, piece);
        }
    }
}
