//! A shader compiled again with its source lines, for the interpreter's messages. What runs on a device has none.

use std::path::Path;

use spirv::Op;
use spvhone_frontend::{self as frontend, DebugInfo, SourceOptions, Validation};
use spvhone_job::words::string;

/// A module without lines, and with them.
pub(crate) type Lined = [Vec<u32>; 2];

/// `compile` is given the options to use. `None` if those have lines already, or the lines cannot be had.
pub(super) fn again(
    options: &SourceOptions,
    compile: impl FnOnce(&SourceOptions) -> Result<frontend::Compiled, frontend::Error>,
) -> Option<Vec<u32>> {
    let mut lined = Some(options.clone()).filter(|options| options.debug == DebugInfo::None)?;
    lined.debug = DebugInfo::Lines;
    compile(&lined).and_then(|compiled| compiled.valid_words(&Validation::permissive())).ok()
}

/// Says that the file called `from` stands in `to`, after so many lines.
pub(super) fn moved(words: &[u32], from: &Path, to: &Path, after: u32) -> Vec<u32> {
    let (mut moved, mut rest, mut file) = (words[..5].to_vec(), &words[5..], None);
    while let Some((instruction, later)) = rest.first().map(|first| rest.split_at(*first as usize >> 16)) {
        let mut own = instruction.to_vec();
        match Op::from_u32(own[0] & 0xffff) {
            Some(Op::String) if string(&own[2..]).0 == from.to_string_lossy() => {
                let mut name = to.to_string_lossy().into_owned().into_bytes();
                name.resize(name.len() / 4 * 4 + 4, 0);
                own.splice(2.., name.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
                (own[0], file) = ((own.len() as u32) << 16 | Op::String as u32, Some(own[1]));
            }
            Some(Op::Line) if file == Some(own[1]) => own[2] = own[2].saturating_add(after),
            _ => {}
        }
        moved.extend(own);
        rest = later;
    }
    moved
}
