//! Which decorations survive which edit.
//!
//! Outside `ir`, an instruction's decorations cannot be assigned: a pass names its [`Edit`], and [`survives`] decides.

use spirv::{Decoration as Kind, StorageClass};

use crate::grammar::Op;
use crate::ir::{Attrs, Flags, Holds, Id, Module, Scalar};

/// What happens to a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// Another node takes its place, and is the same in every way.
    Replace,
    /// It is computed where it might not have been, or together with other invocations.
    Move,
    /// It is computed by another operation.
    Fold,
    /// It is computed by another operation, whose operands need their full precision.
    WideFold,
    /// A phi, a select or a copy passes it on.
    Copy,
    /// A variable holds a part of what this one did.
    Split,
}

/// The table. Merging needs no column: only instructions with equal decorations are equal, and
/// `analysis::value_left_by` says when one access may serve for another.
fn survives(kind: Option<Kind>, edit: Edit) -> bool {
    use Edit::{Copy, Fold, Move, Replace, Split, WideFold};
    let edits: &[Edit] = match kind {
        Some(Kind::NonUniform | Kind::FPFastMathMode) => &[Move, Fold, WideFold, Copy],
        // It also lets an instruction cut its operands.
        Some(Kind::RelaxedPrecision) => &[Move, Fold, Copy, Split],
        Some(Kind::NoContraction) => &[Move, Fold, WideFold],
        // These hold only for the operands and the invocations that the instruction had.
        Some(Kind::NoSignedWrap | Kind::NoUnsignedWrap | Kind::Uniform | Kind::UniformId) => &[],
        Some(Kind::AliasedPointer | Kind::RestrictPointer) => &[Move, Split],
        // No rule folds an instruction with any other decoration, such as a rounding mode.
        _ => &[Move],
    };
    edit == Replace || edits.contains(&edit)
}

impl Module {
    fn surviving(&mut self, id: Id, edit: Edit) -> Attrs {
        self.attrs_where(id, |decoration| survives(decoration.kind(), edit))
    }

    /// Drops the decorations of a node that an edit of it makes untrue.
    #[inline]
    pub fn note_edit(&mut self, id: Id, edit: Edit) {
        if self.is_decorated(id) {
            self[id].attrs = self.surviving(id, edit);
        }
    }

    /// Notes an [`Edit::Move`] of an instruction, and of all that it holds.
    pub fn note_move(&mut self, inst: Id) {
        self.note_edit(inst, Edit::Move);
        if self.op(inst).is_construct() && self.decorated.contains(Flags::ASSERTS) {
            let mut moved = self.param_list(inst);
            for &region in self.regions(inst) {
                moved.extend(self.params(region).iter().copied().chain(self.insts(region)));
            }
            moved.into_iter().for_each(|inner| self.note_move(inner));
        }
    }

    /// Moves an instruction to where it runs more often, or with more invocations.
    pub fn hoist_before(&mut self, at: Id, inst: Id) {
        self.move_before(at, inst);
        self.note_move(inst);
    }

    /// Gives a node that an edit has made from `from` those of its decorations that survive, beside its own.
    #[inline]
    pub fn inherit(&mut self, to: Id, from: Id, edit: Edit) {
        if self.is_decorated(from) {
            let inherited = self.surviving(from, edit);
            self[to].attrs = self.joined_attrs(self[to].attrs, inherited);
        }
    }

    /// Decorates the variable for one part of another, as that is and as the part is in its struct.
    pub fn inherit_part(&mut self, part: Id, whole: Id, index: u64) {
        self.inherit(part, whole, Edit::Split);
        let members = self.decorations(self.pointee(whole)).iter();
        let mut own = members.filter(|found| found.member.map(u64::from) == Some(index));
        if self.decorated.contains(Flags::RELAXED) && own.any(|found| found.flags == Flags::RELAXED) {
            self.decorate(part, Op::Decorate, &[Kind::RelaxedPrecision as u32]);
        }
        if !self.holds(self.pointee(part)).contains(Holds::ADDRESS) {
            self.retain_decorations(part, |decoration| decoration.flags != Flags::NOTE);
        }
    }

    /// Gives the root of an argument the marks that a parameter has on its memory. Returns whether it can bear them.
    pub fn mark_memory_like(&mut self, root: Id, param: Id) -> bool {
        let is_bound = self.is_buffer(root) || self.class_of(root) == Some(StorageClass::UniformConstant);
        let is_declared = self.is_function_param(root) || (is_bound && self.op(root) == Op::Variable);
        let own = self.decoration_flags(root) | self[root].flags;
        let mut missing = self.decoration_flags(param) - own;
        // Without it, addresses overlap anyway, and whether other memory does is plain to see once the call is gone.
        if !is_bound || self.class_of(root) == Some(StorageClass::PhysicalStorageBuffer) {
            missing -= Flags::ALIASED;
        }
        let marks =
            [(Flags::VOLATILE, Kind::Volatile), (Flags::COHERENT, Kind::Coherent), (Flags::ALIASED, Kind::Aliased)];
        for (flag, kind) in marks.into_iter().filter(|&(flag, _)| missing.contains(flag)) {
            if !is_declared || (flag == Flags::ALIASED && own.contains(Flags::RESTRICT)) {
                return false;
            }
            self.decorate(root, Op::Decorate, &[kind as u32]);
            self[root].flags |= flag;
            if flag == Flags::ALIASED {
                self[root].flags -= Flags::NON_WRITABLE;
            }
        }
        true
    }

    /// The kind of fold that gives an instruction this operation and these operands.
    pub(super) fn fold_to(&self, inst: Id, op: Op, args: &[Id]) -> Edit {
        let only_passes_on = matches!(
            op,
            Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle | Op::Select
        );
        let was_cut = |value: Id| {
            let is_read_by = |user: Id| self.has(user, Flags::RELAXED) && self.args(user).any(|arg| arg == value);
            is_read_by(inst) || self.args(inst).any(is_read_by)
        };
        let is_narrow =
            |&value: &Id| if self.is_constant(value) { self.fits_relaxed(op, value) } else { was_cut(value) };
        if !self.has(inst, Flags::RELAXED) || only_passes_on || args.iter().all(is_narrow) {
            Edit::Fold
        } else {
            Edit::WideFold
        }
    }

    /// Whether a constant operand means the same to an operation that has only 16 bits.
    fn fits_relaxed(&self, op: Op, constant: Id) -> bool {
        let (Some(lanes), Some(shape)) = (self.lanes(constant), self.shape_of(constant)) else { return false };
        let is_shift = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
        lanes.iter().all(|&bits| match shape.scalar {
            Scalar::Float(32) => {
                bits << 33 == 0 || (1.0 / 16384.0..16384.0).contains(&f32::from_bits(bits as u32).abs())
            }
            _ => bits < if is_shift { 16 } else { 1 << 15 },
        })
    }

    /// Whether using `new` for `old` would drop a NonUniform mark that a resource access may rely on.
    pub fn loses_non_uniform(&self, old: Id, new: Id) -> bool {
        self.has(old, Flags::NON_UNIFORM)
            && !self.has(new, Flags::NON_UNIFORM)
            && !self.is_constant(new)
            && self.op(new) != Op::Variable
    }
}
