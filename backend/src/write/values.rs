//! Says with DebugValue how the source variables change from one instruction to the next.

use rustc_hash::FxHashMap;

use super::{Words, Writer};
use crate::ir::{DebugOp, Description, Id, Location, Piece};

/// What a debugger shows for each piece, however it came here. It may show anything for those that are not listed.
#[derive(Clone, Default)]
pub struct Shown(Vec<(Piece, u32)>);

impl Shown {
    /// Keeps what holds on another way too.
    pub fn meet(&mut self, other: &Shown) {
        let other: FxHashMap<_, _> = other.0.iter().copied().collect();
        for (piece, id) in &mut self.0 {
            *id = if other.get(piece) == Some(id) { *id } else { UNKNOWN };
        }
        let known: FxHashMap<_, _> = self.0.iter().copied().collect();
        let mut rest: Vec<_> = other.into_keys().filter(|piece| !known.contains_key(piece)).collect();
        rest.sort_unstable();
        self.0.extend(rest.into_iter().map(|piece| (piece, UNKNOWN)));
    }

    /// For the start of a loop, whose back edge is yet to come.
    pub fn doubt(&mut self) {
        self.0.iter_mut().for_each(|(_, id)| *id = UNKNOWN);
    }
}

/// No id is zero.
const UNKNOWN: u32 = 0;

impl Writer<'_> {
    /// Brings a debugger up to date with a location whose scope is open.
    pub(super) fn show(&mut self, shown: &mut Shown, location: Location) {
        let m = self.m;
        let Some(scope) = location.scope else { return };
        let (wanted, mut open) = (m.bindings(location.values), scope);
        let before: FxHashMap<_, _> = shown.0.iter().copied().collect();
        // Those that are lost come first, since they may overlap the others.
        let lost = shown.0.iter().filter(|old| !wanted.iter().any(|new| new.0 == old.0)).map(|old| (old.0, Id::NONE));
        let all: Vec<_> = lost.chain(wanted.iter().copied()).collect();
        shown.0.clear();
        for (index, &(piece, value)) in all.iter().enumerate() {
            let description = m.description(piece);
            if !m.is_within_call(scope[1], description.inlined) {
                continue;
            }
            let id = match value.get().map(|value| (value, self.ids[value])) {
                Some((value, _)) if m.is_global(value) => self.id(value),
                Some((_, id @ 1..)) => id,
                _ => self.id(description.gone),
            };
            if before.get(&piece) != Some(&id) {
                if description.inlined != open[1] {
                    open = m.home(description);
                    self.debug_instruction(DebugOp::DebugScope, &open);
                }
                self.describe(DebugOp::DebugValue, description, id);
            }
            shown.0.extend((index >= all.len() - wanted.len()).then_some((piece, id)));
        }
        if open != scope {
            self.debug_instruction(DebugOp::DebugScope, &scope);
        }
    }

    /// A DebugValue or a DebugDeclare.
    pub(super) fn describe(&mut self, op: DebugOp, description: &Description, value: u32) {
        let mut operands = Words::from_slice(&[self.id(description.variable), value, self.id(description.expression)]);
        operands.extend(description.indices.iter().map(|&index| self.id(index)));
        self.numbered_debug_instruction(op, &operands);
    }
}
