//! Debug names and literal strings.

use super::Lits;

/// A debug name: where its string starts in [`Module::words`], or zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name(pub u32);

/// The text of the literal string at the start of `words`.
pub fn decode_string(words: &[u32]) -> String {
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

pub fn encode_string(text: &str) -> Lits {
    let byte = |index: usize| text.as_bytes().get(index).copied().unwrap_or(0);
    (0..=text.len() / 4).map(|word| u32::from_le_bytes([0, 1, 2, 3].map(|k| byte(word * 4 + k)))).collect()
}
