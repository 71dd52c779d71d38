//! Short ways to write a [`Kernel`], and those that several families of instructions use.

use crate::registers::Kernel;

/// On bits. The first name is for the operands' type, and the condition says where the result is defined.
macro_rules! bits {
    (|$num:pat_param, $($x:ident),+| $value:expr $(, if $defined:expr)?) => {
        |registers, lanes, scalar| {
            let $num = scalar.num;
            registers.map(lanes, scalar, |[$($x),+]| (scalar.out.wrap($value), true $(&& $defined)?))
        }
    };
}

/// On the values of floats.
macro_rules! real {
    (|$($x:ident),+| $value:expr $(, unless $outside:expr)?) => {
        |registers, lanes, scalar| {
            registers.map(lanes, scalar, |[$($x),+]| {
                $(let $x: f64 = scalar.num.real($x);)+
                let is_outside = false $(|| $outside)?;
                (scalar.out.raw($value), !is_outside)
            })
        }
    };
}

/// A question about floats.
macro_rules! holds {
    (|$($x:ident),+| $value:expr) => {
        bits!(|num, $($x),+| {
            $(let $x: f64 = num.real($x);)+
            u64::from($value)
        })
    };
}

/// An operation on integers of which one defined operand may decide the result, whatever the other is.
macro_rules! absorbing {
    ($decisive:expr, |$a:ident, $b:ident| $value:expr) => {
        |registers, lanes, scalar| {
            let decisive = (scalar.out.wrap($decisive), 0);
            registers.map_marked(lanes, scalar, |[a, b]| {
                let ($a, $b) = (a.0, b.0);
                (scalar.out.wrap($value), if a == decisive || b == decisive { 0 } else { a.1.max(b.1) })
            })
        }
    };
}

pub const ADD: Kernel = real!(|a, b| a + b);
pub const SUBTRACT: Kernel = real!(|a, b| a - b);
pub const MULTIPLY: Kernel = real!(|a, b| a * b);
pub const DIVIDE: Kernel = real!(|a, b| a / b);
pub const NEGATE: Kernel = bits!(|num, a| a ^ 1 << (num.bits - 1));
pub const ROOT: Kernel = real!(|a| a.sqrt(), unless a < 0.0);
pub const LESS: Kernel = holds!(|a, b| a < b);
pub const RESIZE_FLOAT: Kernel = real!(|a| a);
pub const SUM: Kernel = bits!(|_, a, b| a.wrapping_add(b));
pub const EQUAL: Kernel = bits!(|_, a, b| u64::from(a == b));
pub const AND: Kernel = absorbing!(0, |a, b| a & b);
pub const OR: Kernel = absorbing!(u64::MAX, |a, b| a | b);
pub const XOR: Kernel = bits!(|_, a, b| a ^ b);
/// The bits from a place on, and two values with the second at a place.
pub const TAKE: Kernel = bits!(|_, a, at| a >> at);
pub const JOIN: Kernel = bits!(|_, low, high, at| low | high << at);

/// What the arm that is not chosen holds does not matter.
pub const SELECT: Kernel = |registers, lanes, scalar| {
    registers.map_marked(lanes, scalar, |[condition, yes, no]| {
        let (bits, mark) = if condition.0 != 0 { yes } else { no };
        (bits, mark.max(condition.1))
    })
};
