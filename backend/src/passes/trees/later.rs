//! Whether the partial results that a tree leaves in its array are of use.

use spirv::StorageClass;

use crate::analysis::{is_own_index, is_workgroup_barrier};
use crate::grammar::Op;
use crate::ir::{Id, Module};

enum Fate {
    Read,
    /// Every invocation that comes through has written its own element, and met the others at a barrier.
    Overwritten,
    Open,
}

struct Search<'m> {
    m: &'m Module,
    array: Id,
    size: [u64; 3],
    /// Whether a jump may have gone round what is looked at.
    may_have_left: bool,
}

/// Whether any element but the first may be read after `inst`, before it is written again.
pub fn reads_past_first(m: &Module, mut inst: Id, array: Id, size: [u64; 3]) -> bool {
    let mut search = Search { m, array, size, may_have_left: false };
    loop {
        match search.from(m.next(inst)) {
            Fate::Read => return true,
            Fate::Overwritten if !search.may_have_left => return false,
            _ => inst = m.parent(m.parent(inst)),
        }
        match m.op(inst) {
            Op::Function => return false,
            Op::Switch => return true,
            Op::Loop if matches!(search.from(m.first(m.body(inst))), Fate::Read) => return true,
            _ => {}
        }
    }
}

impl Search<'_> {
    /// Looks through the rest of a region.
    fn from(&mut self, first: Id) -> Fate {
        let (m, mut is_written) = (self.m, false);
        for inst in m.insts_from(first) {
            let mut reads = |inner| self.reads(inner, is_written);
            if reads(inst) || m.any_inside(inst, &mut reads) {
                return Fate::Read;
            }
            match m.op(inst) {
                Op::Store => is_written |= matches!(self.path(m.arg(inst, 0)), Some((index, 1)) if self.is_own(index)),
                _ if is_written && is_workgroup_barrier(m, inst) => return Fate::Overwritten,
                _ => self.may_have_left |= m.may_escape(inst),
            }
        }
        Fate::Open
    }

    fn is_own(&self, index: Id) -> bool {
        is_own_index(self.m, index, self.size)
    }

    /// The first index of a pointer into the array, and how many it has.
    fn path(&self, pointer: Id) -> Option<(Id, usize)> {
        let path = (self.m.root(pointer) == self.array).then(|| self.m.path(pointer))?;
        Some((*path.first()?, path.len()))
    }

    fn reads(&self, inst: Id, is_own_written: bool) -> bool {
        let m = self.m;
        let may_reach = |pointer| {
            let is_shared = m.class_of(pointer) == Some(StorageClass::Workgroup);
            is_shared && (m.root(pointer) == self.array || m.op(m.root(pointer)) != Op::Variable)
        };
        let is_harmless = |(index, _)| m.int(index) == Some(0) || is_own_written && self.is_own(index);
        match m.op(inst) {
            op if op.is_access_chain() => false,
            Op::Store => may_reach(m.arg(inst, 1)),
            Op::Load => may_reach(m.arg(inst, 0)) && !self.path(m.arg(inst, 0)).is_some_and(is_harmless),
            _ => m.args(inst).any(may_reach),
        }
    }
}
