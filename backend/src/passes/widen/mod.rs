//! Accesses memory in units of 32 or 64 bits, and takes the lanes out of those.
//!
//! ```text
//! f16x4 = Load p    =>    u64 = Load view[i]; f16x4 = Bitcast
//! ```
//!
//! lavapipe makes one gather for each lane of a load whose address differs between invocations, at much the same cost
//! for 32 and 64 bits. The processor has no gather of 8 or 16 bits, so there it makes a branch for each invocation.

mod access;
mod bits;
mod buffers;
mod workgroup;

use spirv::Capability;

use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Table};
use crate::pass::{Context, Pass};

pub const WIDEN: Pass = Pass::new("widen", widen).only_if(|_, cx| cx.target.unit_bits >= 32);

/// What the module and the device allow.
struct Means {
    /// The bytes of the widest unit.
    widest: u32,
    /// For a value, how many of its uses convert it to a float of another width.
    conversions: Table<u32>,
}

impl Means {
    /// Whether an access's value can be made from units, or turned into them, without a change to what the shader sees.
    /// Without the Float16 capability that goes through a 32-bit float, which keeps all but the payload of a NaN.
    fn can_rebuild(&self, m: &Module, access: Id, value: Id) -> bool {
        let ty = m.ty(value);
        let is_half = m.shape(ty).is_some_and(|shape| shape.scalar == Scalar::Float(16));
        let is_converted =
            m.op(access) == Op::Load && m.special_floats & 2 == 0 && self.conversions[value] == m.uses(value);
        !(m.is_storage_only(ty) && is_half) || is_converted
    }
}

fn widen(m: &mut Module, cx: &mut Context) -> bool {
    let has_int64 = cx.options.assume_int64 || m.has_capability(Capability::Int64);
    let widest = if has_int64 && cx.target.unit_bits >= 64 { 8 } else { 4 };
    let is_narrow = |&global: &Id| {
        m.scalar(crate::ir::Ty::from_node(global)).is_some_and(|scalar| matches!(scalar.width(), 8 | 16))
    };
    if cx.target.unit_bits < 32 || m.has_wide_offsets() || widest == 4 && !m.globals.iter().any(is_narrow) {
        return false;
    }
    let mut means = Means { widest, conversions: m.table() };
    m.with_op(Op::FConvert).for_each(|conversion| means.conversions[m.arg(conversion, 0)] += 1);
    buffers::widen(m, cx, &means) | workgroup::widen(m, cx, &means)
}
