//! Tells each instruction the values that the promoted source variables have there.

use crate::grammar::Op;
use crate::ir::{Id, Loc, MAX_BINDINGS, Module, Piece, Table};

/// A struct or an array of at most this many parts is described by those, as they outlive it.
const MAX_PARTS: usize = 16;

struct Assigned {
    piece: Piece,
    variable: Id,
    /// An argument is assigned before its call begins.
    has_call_begun: bool,
}

#[derive(Default)]
pub struct Describer {
    /// The latest last.
    assigned: Vec<Assigned>,
    /// The latest location and what became of it, until a value changes.
    latest: Option<(Loc, Loc)>,
}

impl Describer {
    pub fn note_assignment(&mut self, m: &Module, variable: Id, value: Id) {
        self.latest = None;
        for piece in m.declared_in(variable).filter(|_| value.is_some()) {
            // Two calls on one line have the same pieces.
            self.assigned.retain(|other| other.piece != piece);
            self.assigned.push(Assigned { piece, variable, has_call_begun: false });
        }
        self.assigned.drain(..self.assigned.len().saturating_sub(MAX_BINDINGS));
    }

    /// `values` has the value of each variable.
    #[inline(always)]
    pub fn describe(&mut self, m: &mut Module, inst: Id, values: &Table<Id>) {
        if !self.assigned.is_empty() {
            let loc = m[inst].loc;
            let known = self.latest.filter(|&(old, _)| old == loc);
            m[inst].loc = known.map_or_else(|| self.described(m, loc, values), |(_, new)| new);
            self.latest = Some((loc, m[inst].loc));
        }
    }

    fn described(&mut self, m: &mut Module, loc: Loc, values: &Table<Id>) -> Loc {
        let Some([_, call]) = m.location(loc).scope else { return loc };
        let mut all = m.bindings(m.location(loc).values).to_vec();
        self.assigned.retain_mut(|own| {
            let is_in_call = m.is_within_call(call, m.description(own.piece).inlined);
            if is_in_call {
                all.retain(|&(other, _)| !m.overlap(other, own.piece));
                bind(m, &mut all, own.piece, values[own.variable]);
            }
            own.has_call_begun |= is_in_call;
            is_in_call || !own.has_call_begun
        });
        let all = m.intern_bindings(&all);
        m.with_values(loc, all)
    }
}

fn bind(m: &mut Module, all: &mut Vec<(Piece, Id)>, piece: Piece, value: Id) {
    let value = m.resolve(value);
    let is_built = m.op(value) == Op::CompositeConstruct && m.is_aggregate(m.ty(value));
    if is_built && m.arg_count(value) <= MAX_PARTS && all.len() < MAX_BINDINGS {
        for (index, part) in (0..).zip(m.arg_list(value)) {
            let piece = m.part_of_piece(piece, index, m.ty(part));
            bind(m, all, piece, part);
        }
    } else {
        all.push((piece, value));
    }
}
