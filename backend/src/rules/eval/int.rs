//! One lane of an operation on integers or booleans.

use crate::grammar::Op;
use crate::ir::Scalar;

/// `ty` is the type of the first operand. The caller cuts the result to its width.
pub fn evaluate(op: Op, ty: Scalar, operands: &[u64]) -> Option<u64> {
    let width = u64::from(ty.width());
    let field = |offset: u64, count: u64| {
        (offset.checked_add(count)? <= width).then(|| (((1u128 << count) - 1) << offset) as u64)
    };
    Some(match (op, operands) {
        (_, &[a]) => unary(op, ty, a)?,
        (_, &[a, b]) => binary(op, ty, a, b)?,
        (Op::UClamp, &[x, low, high]) if low <= high => x.clamp(low, high),
        (Op::SClamp, &[x, low, high]) if ty.signed(low) <= ty.signed(high) => {
            ty.signed(x).clamp(ty.signed(low), ty.signed(high)) as u64
        }
        (Op::BitFieldUExtract | Op::BitFieldSExtract, &[x, offset, count]) => match x & field(offset, count)? {
            0 => 0,
            bits if op == Op::BitFieldUExtract => bits >> offset,
            bits => Scalar::Int(count as u32).signed(bits >> offset) as u64,
        },
        (Op::BitFieldInsert, &[x, insert, offset, count]) => {
            let mask = field(offset, count)?;
            x & !mask | insert.wrapping_shl(offset as u32) & mask
        }
        _ => return None,
    })
}

fn unary(op: Op, ty: Scalar, a: u64) -> Option<u64> {
    let signed = ty.signed(a);
    let highest = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match op {
        Op::Not | Op::LogicalNot => !a,
        Op::SNegate => a.wrapping_neg(),
        Op::UConvert => a,
        Op::SConvert => signed as u64,
        Op::SAbs => signed.unsigned_abs(),
        Op::SSign => signed.signum() as u64,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - ty.width()),
        Op::FindILsb => highest(a & a.wrapping_neg()),
        Op::FindUMsb => highest(a),
        Op::FindSMsb => highest(if signed < 0 { !signed } else { signed } as u64),
        _ => return None,
    })
}

fn binary(op: Op, ty: Scalar, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (ty.signed(a), ty.signed(b));
    let divides = y != 0 && !(y == -1 && a == 1 << (ty.width() - 1));
    let shifts = b < ty.width().into();
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv if divides => (x / y) as u64,
        Op::SRem if divides => (x % y) as u64,
        Op::SMod if divides => (if x % y != 0 && (x < 0) != (y < 0) { x % y + y } else { x % y }) as u64,
        Op::ShiftLeftLogical if shifts => a << b,
        Op::ShiftRightLogical if shifts => a >> b,
        Op::ShiftRightArithmetic if shifts => (x >> b) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => x.min(y) as u64,
        Op::SMax => x.max(y) as u64,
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
    })
}
