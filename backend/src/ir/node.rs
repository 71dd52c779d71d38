//! What the arena holds of each node.

use super::{Attrs, Flags, Id, Loc, Name, Span, Ty};
use crate::grammar::Op;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub(super) op: Op,
    pub ty: Ty,
    pub(super) attrs: Attrs,
    pub loc: Loc,
    pub name: Name,
    /// What is known of the memory behind a variable, or of the shape of a loop.
    pub flags: Flags,
    /// The literal operands. The grammar says where they stand among the ids.
    pub(super) lits: Span,
    pub(super) args: Span,
    /// An instruction's region, a region's construct or function, a parameter's label.
    pub(super) parent: Id,
    /// The neighbours of an instruction; the last and first instructions of a region.
    pub(super) prev: Id,
    pub(super) next: Id,
    /// The label that an edge goes to.
    pub(super) target: Id,
    pub(super) label: u32,
    pub(super) uses: u32,
}

impl Node {
    /// What a copy of an instruction keeps beside its operands.
    pub(super) fn marks(&self) -> (Attrs, Loc, Name, Flags) {
        (self.attrs, self.loc, self.name, self.flags)
    }

    pub(super) fn set_marks(&mut self, marks: (Attrs, Loc, Name, Flags)) {
        (self.attrs, self.loc, self.name, self.flags) = marks;
    }
}

/// A place that edges go to: the start of a region, or the end of a construct.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub params: Span,
    /// May still list edges that were removed.
    pub edges: Span,
    pub regions: Span,
}
