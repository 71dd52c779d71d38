//! Source text as the front ends take it.

use std::path::Path;

use crate::{Error, delegate};

/// The largest GLSL, HLSL or WGSL source, in bytes.
pub(crate) const MAX_SOURCE_SIZE: usize = 16 << 20;

pub(crate) fn decode(name: &Path, bytes: &[u8]) -> Result<String, Error> {
    if bytes.contains(&0) {
        return Err(Error::input(name, "the text has NUL bytes; if it is UTF-16, save it as UTF-8"));
    }
    delegate::count_text(bytes.len());
    Ok(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether a line is this preprocessor directive.
pub(crate) fn directive(line: &str, words: &str) -> bool {
    let rest = line.trim_start().strip_prefix('#');
    rest.and_then(|rest| words.split(' ').try_fold(rest, |rest, word| rest.trim_start().strip_prefix(word))).is_some()
}
