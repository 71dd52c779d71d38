//! What running an instruction depends on and does.

bitflags::bitflags! {
    /// Separate facts. With none, an instruction is a function of its operands that is safe to run anywhere.
    /// `analysis::Writes` says which memory an instruction may change.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effect: u16 {
        /// Is undefined behaviour for some operands.
        const TRAPS = 1 << 0;
        /// Reads a buffer, an image or a variable. It may be reused or move earlier, never later.
        const READS = 1 << 1;
        /// What it reads may be written by this module.
        const SEES_WRITES = 1 << 2;
        const WRITES = 1 << 3;
        /// Other invocations may watch or wait for it, so it stays as and where it is.
        const ORDERED = 1 << 4;
        /// Depends on the neighbours in its quad.
        const DERIVATIVE = 1 << 5;
        /// Depends on which invocations run it together.
        const TANGLED = 1 << 6;
        /// May do more than the other facts can say, such as ending the invocation.
        const UNKNOWN = 1 << 7;
        /// Is a construct, a jump or a leave. The facts of what a construct holds are not included.
        const CONTROL = 1 << 8;
    }
}

/// The combinations that the table of opcodes uses.
impl Effect {
    pub const NONE: Effect = Effect::empty();
    pub const FIXED_READ: Effect = Effect::TRAPS.union(Effect::READS);
    pub const READ: Effect = Effect::FIXED_READ.union(Effect::SEES_WRITES);
    pub const QUAD_READ: Effect = Effect::FIXED_READ.union(Effect::DERIVATIVE);
    pub const GROUP: Effect = Effect::TRAPS.union(Effect::TANGLED);
    /// Through the first operand.
    pub const WRITE: Effect = Effect::TRAPS.union(Effect::WRITES);
    pub const ORDERED_ACCESS: Effect = Effect::READ.union(Effect::WRITES).union(Effect::ORDERED);
    pub const BARRIER: Effect = Effect::ORDERED_ACCESS.union(Effect::TANGLED);
    pub const ANYTHING: Effect = Effect::BARRIER.union(Effect::UNKNOWN);
}

impl Effect {
    /// Whether it may run where it did not.
    pub fn is_speculatable(self) -> bool {
        self.is_empty()
    }

    /// Whether it is a function of its operands alone.
    pub fn is_pure(self) -> bool {
        Effect::TRAPS.contains(self)
    }

    /// Whether a second run on the same operands gives the same value, whatever ran between.
    pub fn is_repeatable(self) -> bool {
        Effect::FIXED_READ.contains(self)
    }

    /// Whether it is a function of its operands and of memory.
    pub fn only_reads(self) -> bool {
        Effect::READ.contains(self)
    }

    /// Whether it can go when nothing uses its result.
    pub fn is_removable(self) -> bool {
        !self.intersects(Effect::WRITES | Effect::ORDERED | Effect::UNKNOWN | Effect::CONTROL)
    }

    /// Whether it reads memory and leaves it as it is.
    pub fn is_read(self) -> bool {
        self.contains(Effect::READS) && self.is_removable()
    }

    /// Whether it depends on which invocations run it together, or may.
    pub fn is_convergent(self) -> bool {
        self.intersects(Effect::DERIVATIVE | Effect::TANGLED)
    }

    /// Whether the next instruction might not run.
    pub fn may_leave(self) -> bool {
        self.intersects(Effect::UNKNOWN | Effect::CONTROL)
    }

    pub fn is_control(self) -> bool {
        self.contains(Effect::CONTROL)
    }

    pub fn is_unknown(self) -> bool {
        self.contains(Effect::UNKNOWN)
    }
}
