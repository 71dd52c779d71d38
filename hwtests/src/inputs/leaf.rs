//! One member of a block, and what it holds.

use spvhone_job::Field;

use super::fill::Fill;

/// What is still open about a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Nothing: the user gave it.
    Given,
    /// Nothing that matters to the size of the job.
    Parameter,
    /// An integer that may be a count, a stride or a mode.
    Size,
    /// An array of values.
    Data,
}

/// A member that is no struct, through all the arrays around it.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    /// Member names between dots, without indices.
    pub path: String,
    pub field: Field,
    pub fill: Fill,
    pub role: Role,
    /// If it holds device addresses, the id of their type, and where they point once that is decided.
    pub pointer: Option<u32>,
    pub points: Option<Points>,
    pub column: u64,
    /// How many numbers it has; `None` within a runtime array.
    pub count: Option<u64>,
}

impl Leaf {
    /// An address may be a pair of words.
    pub fn numbers_per_address(&self) -> u64 {
        (64 / self.field.bits).into()
    }

    /// How many addresses it holds; `None` within a runtime array.
    pub fn addresses(&self) -> Option<u64> {
        Some(self.count? / self.numbers_per_address())
    }

    /// Its number `ordinal` in buffer `copy` of its block, if it holds addresses.
    pub fn address_bits(&self, copy: u32, ordinal: u64) -> Option<u64> {
        let (Points { block, copies, first, step, ends }, parts) = (self.points?, self.numbers_per_address());
        let target = first + u64::from(copy) * step + ordinal / parts;
        let is_null = ends && target >= copies.into();
        let whole = if is_null { 0 } else { address(block, (target % u64::from(copies)) as u32) };
        Some(whole >> (ordinal % parts * 32) & u64::MAX >> (64 - self.field.bits))
    }

    /// Whether its fill is this one, and no list of values.
    pub fn has_plain_fill(&self, fill: &Fill) -> bool {
        self.fill == *fill && fill.listed().is_none_or(|listed| listed == 1)
    }
}

/// Address number `n` in buffer `c` of its own block points to buffer `first + c * step + n` of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Points {
    pub block: usize,
    pub copies: u32,
    pub first: u64,
    pub step: u64,
    /// Past the last buffer it is null, in place of starting again.
    pub ends: bool,
}

/// The device address of one buffer of a block.
pub(super) fn address(block: usize, copy: u32) -> u64 {
    (block as u64 + 1) << 44 | u64::from(copy) << 36
}

/// The block and the buffer that an address is nearest to, and its distance from the start of that.
pub(super) fn locate(pointer: u64) -> Option<(usize, u32, i64)> {
    let near = pointer.checked_add(1 << 35)?;
    let (block, copy) = (((near >> 44) as usize).checked_sub(1)?, (near >> 36) as u32 & 0xff);
    Some((block, copy, pointer.wrapping_sub(address(block, copy)) as i64))
}
