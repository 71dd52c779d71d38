//! Walks the words of a SPIR-V module.
//!
//! Not part of the API: it is public only for spvhone's own crates.

use spirv::Op;

/// Each instruction after the header with its operands, up to the first that is cut off.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = words.get(5..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let operands = rest.get(1..first as usize >> 16)?;
        rest = &rest[operands.len() + 1..];
        Some((Op::from_u32(first & 0xffff), operands))
    })
}

/// A literal string, and the words after it.
pub fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}
