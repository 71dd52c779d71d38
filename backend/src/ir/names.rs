//! Debug names and literal strings.

use super::{Id, Lits, Module};
use crate::grammar::ends_string;

/// A debug name: where its string starts in [`Module::words`], or zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name(pub u32);

impl Module {
    /// The words of a name's string.
    pub fn name_words(&self, Name(start): Name) -> &[u32] {
        let words = self.words.rest(start as usize);
        &words[..=words.iter().position(|&word| ends_string(word)).unwrap_or(0)]
    }

    pub fn name(&self, id: Id) -> Option<String> {
        (self[id].name != Name::default()).then(|| decode_string(self.name_words(self[id].name)))
    }

    /// The index and name of each named member of a struct.
    pub fn named_members(&self, ty: Id) -> impl Iterator<Item = (u32, Name)> {
        let rest = &self.member_names[self.member_names.partition_point(|&(other, ..)| other < ty)..];
        rest.iter().take_while(move |&&(other, ..)| other == ty).map(|&(_, index, name)| (index, name))
    }

    pub fn member_name(&self, ty: Id, member: u32) -> Option<String> {
        let (_, name) = self.named_members(ty).find(|&(index, _)| index == member)?;
        Some(decode_string(self.name_words(name)))
    }
}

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
