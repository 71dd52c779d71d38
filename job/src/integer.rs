//! SPIR-V's operations on two integers, for all that the harness computes on the host.
//!
//! The optimizer has an evaluator of its own, so that a fault in one is not mirrored in the other.
//!
//! Not part of the API: it is public only for spvhone's own crates.

use spirv::Op;

/// The low `width` bits, with zeros above them. A width is 1 to 64.
pub fn truncate(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

/// The low `width` bits as a signed number.
pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// `a op b` in `width` bits. Operands and result have zeros above their bits, and a boolean is 0 or 1.
///
/// `None` for a division by zero, a shift by the width or more, and any other kind of operation.
pub fn binary(op: Op, width: u32, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (i128::from(signed(a, width)), i128::from(signed(b, width)));
    let result = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => x.checked_div(y)? as u64,
        Op::SRem => x.checked_rem(y)? as u64,
        Op::SMod => ((x.checked_rem(y)? + y) % y) as u64,
        Op::ShiftLeftLogical if b < width.into() => a << b,
        Op::ShiftRightLogical if b < width.into() => a >> b,
        Op::ShiftRightArithmetic if b < width.into() => (x >> b) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x < y).into(),
        Op::SLessThanEqual => (x <= y).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        _ => return None,
    };
    Some(truncate(result, width))
}

/// The number that up to eight little-endian bytes hold.
pub fn from_le_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Op::IAdd, 8, 127, 1, Some(-128))]
    #[case(Op::SRem, 32, -1, 4, Some(-1))]
    #[case(Op::SMod, 32, -1, 4, Some(3))]
    #[case(Op::SMod, 16, 1, -4, Some(-3))]
    #[case(Op::SMod, 64, i64::MAX - 1, i64::MAX, Some(i64::MAX - 1))]
    #[case(Op::SDiv, 64, i64::MIN, -1, Some(i64::MIN))]
    #[case(Op::SMod, 32, 1, 0, None)]
    #[case(Op::ShiftRightArithmetic, 8, -128, 7, Some(-1))]
    #[case(Op::ShiftRightLogical, 8, -128, 7, Some(1))]
    #[case(Op::ShiftLeftLogical, 16, 1, 16, None)]
    #[case(Op::SLessThan, 16, -1, 0, Some(1))]
    #[case(Op::ULessThan, 16, -1, 0, Some(0))]
    fn evaluates(#[case] op: Op, #[case] width: u32, #[case] a: i64, #[case] b: i64, #[case] result: Option<i64>) {
        let bits = |number: i64| truncate(number as u64, width);
        assert_eq!(binary(op, width, bits(a), bits(b)), result.map(bits));
    }
}
