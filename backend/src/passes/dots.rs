//! Turns the sum of the products of two words' bytes into one instruction.
//!
//! ```text
//! s + byte(x, 0) * byte(y, 0) + ... + byte(x, 3) * byte(y, 3)    =>    s + SDot x, y
//! ```

use rustc_hash::FxHashMap;
use spirv::{Capability, PackedVectorFormat};

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Scalar};
use crate::pass::{Context, Pass};

pub const DOT_PRODUCTS: Pass = Pass::new("dot-products", dot_products).only_if(is_allowed);

const CAPABILITIES: [Capability; 2] = [Capability::DotProduct, Capability::DotProductInput4x8BitPacked];

/// The first version that needs no extension for them.
const SPIRV_1_6: u32 = 0x1_0600;

/// A word, and whether its bytes are read as signed.
type Bytes = (Id, bool);

fn is_allowed(m: &Module, cx: &Context) -> bool {
    let is_there = cx.options.assume_dot_product || CAPABILITIES.iter().all(|&wanted| m.has_capability(wanted));
    is_there && cx.target.dot_products > 0
}

fn dot_products(m: &mut Module, cx: &mut Context) -> bool {
    if !is_allowed(m, cx) {
        return false;
    }
    // A promise not to wrap would not hold of other partial sums.
    let is_sum = |m: &Module, value| m.op(value) == Op::IAdd && is_word(m, value) && !m.is_decorated(value);
    let (mut is_inner, mut changed) = (m.table::<bool>(), false);
    for root in m.find_ops(&[Op::IAdd]).into_iter().rev() {
        if is_inner[root] || !is_sum(m, root) {
            continue;
        }
        let (mut work, mut products) = (m.arg_list(root), FxHashMap::<[Bytes; 2], [Id; 4]>::default());
        while let Some(term) = work.pop() {
            match product(m, term) {
                _ if m.uses(term) != 1 || m.parent(term) != m.parent(root) => {}
                Some((words, place)) => {
                    let found = products.entry(words).or_default();
                    found[place] = term;
                    if !found.contains(&Id::NONE) {
                        cx.did(m, term, "four products of bytes became a dot product");
                        rewrite(m, words, std::mem::take(found));
                        changed = true;
                    }
                }
                None if is_sum(m, term) => {
                    is_inner[term] = true;
                    work.extend(m.args(term));
                }
                None => {}
            }
        }
    }
    changed
}

fn is_word(m: &Module, value: Id) -> bool {
    m.scalar(m.ty(value)) == Some(Scalar::Int(32))
}

/// The words of a product of two bytes at the same place, a signed one first, and that place.
fn product(m: &Module, value: Id) -> Option<([Bytes; 2], usize)> {
    let value = uncast(m, value).filter(|&value| m.op(value) == Op::IMul && !m.is_decorated(value))?;
    let ((x, place), (y, other)) = (byte(m, m.arg(value, 0))?, byte(m, m.arg(value, 1))?);
    let mut words = [x, y];
    words.sort_unstable_by_key(|&(word, is_signed)| (!is_signed, word));
    (place == other && place < 4).then_some((words, place as usize))
}

/// A word without its changes of signedness.
fn uncast(m: &Module, mut value: Id) -> Option<Id> {
    while m.op(value) == Op::Bitcast && is_word(m, m.arg(value, 0)) {
        value = m.arg(value, 0);
    }
    Some(value).filter(|&value| is_word(m, value) && !m.is_decorated(value))
}

/// The word that a value is a byte of, and the place of that byte.
fn byte(m: &Module, value: Id) -> Option<(Bytes, u64)> {
    let value = uncast(m, value)?;
    let (op, a, [b, c]) = (m.op(value), m.arg(value, 0), [1, 2].map(|index| m.int(m.arg(value, index))));
    // The operand before a shift of one of these kinds, and by how much that is.
    let shifted = |kinds: &[Op]| match uncast(m, a).filter(|&a| kinds.contains(&m.op(a))) {
        Some(shift) => Some((m.arg(shift, 0), m.int(m.arg(shift, 1))?)),
        None => Some((a, 0)),
    };
    let (word, offset, is_signed) = match op {
        Op::BitFieldSExtract | Op::BitFieldUExtract if c == Some(8) => (a, b?, op == Op::BitFieldSExtract),
        Op::BitwiseAnd if b == Some(0xff) => {
            shifted(&[Op::ShiftRightLogical, Op::ShiftRightArithmetic]).map(|(word, offset)| (word, offset, false))?
        }
        Op::ShiftRightLogical | Op::ShiftRightArithmetic if b == Some(24) => {
            let (word, left) = shifted(&[Op::ShiftLeftLogical])?;
            (word, 24u64.checked_sub(left)?, op == Op::ShiftRightArithmetic)
        }
        _ => return unpacked(m, value),
    };
    (offset % 8 == 0).then_some(((uncast(m, word)?, is_signed), offset / 8))
}

/// The same, for a lane of a word that is cast to four bytes, widened before or after it is taken out.
fn unpacked(m: &Module, value: Id) -> Option<(Bytes, u64)> {
    let inner = m.arg(value, 0);
    let (conversion, lane) = if m.op(value) == Op::CompositeExtract { (inner, value) } else { (value, inner) };
    if !matches!(m.op(conversion), Op::SConvert | Op::UConvert) || m.op(lane) != Op::CompositeExtract {
        return None;
    }
    let cast = Some(m.arg(inner, 0)).filter(|&cast| m.op(cast) == Op::Bitcast && !m.is_decorated(inner))?;
    let word = uncast(m, m.arg(cast, 0)).filter(|_| m.shape_of(cast).is_some_and(|shape| shape.lanes == 4))?;
    Some(((word, m.op(conversion) == Op::SConvert), m.lits(lane)[0].into()))
}

fn rewrite(m: &mut Module, [(x, is_x_signed), (y, is_y_signed)]: [Bytes; 2], products: [Id; 4]) {
    CAPABILITIES.into_iter().for_each(|capability| m.add_capability(capability));
    if m.version < SPIRV_1_6 {
        m.add_extension("SPV_KHR_integer_dot_product");
    }
    let op = [Op::UDot, Op::SUDot, Op::SDot][usize::from(is_x_signed) + usize::from(is_y_signed)];
    let (uint, ty, mut build) = (m.uint_type(), m.ty(products[0]), m.before(products[0]));
    let words: Ids = [x, y].into_iter().map(|word| build.cast(uint, word)).collect();
    let dot = build.with_lits(op, uint, &words, &[PackedVectorFormat::PackedVectorFormat4x8Bit as u32]);
    let dot = build.cast(ty, dot);
    m.replace_alone(products[0], dot);
    for product in products.into_iter().skip(1) {
        let zero = m.constant(m.ty(product), 0);
        m.replace_alone(product, zero);
    }
}
