//! Rules that tell Make and Ninja which files an output was made from.

use std::path::Path;

use crate::exit::Failure;

/// Who reads the rule. It matters only for an output with `=` or `%` in its path, which no spelling gives to both.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Reader {
    #[default]
    Make,
    Ninja,
}

pub fn rule(output: &Path, sources: &[&Path], reader: Reader) -> Result<String, Failure> {
    let mut rule = escaped(output)?;
    if reader == Reader::Make {
        rule = rule.replace('=', "$(strip =)").replace('%', "\\%");
    }
    rule.push(':');
    for (index, source) in sources.iter().enumerate() {
        let source = escaped(source)?;
        // Make takes a first word with `=` for an assignment. This word expands to nothing, and Ninja passes over it.
        let lead = if index == 0 && source.contains('=') { " $^" } else { "" };
        rule += &format!("{lead} {source}");
    }
    Ok(rule + "\n")
}

fn escaped(path: &Path) -> Result<String, Failure> {
    let text = path.to_string_lossy();
    if let Some(letter) = text.chars().find(|&letter| letter.is_control() || ";|".contains(letter)) {
        return Err(Failure::bad_input(format!("a depfile cannot name a path with {letter:?} in it")).in_file(path));
    }
    Ok(text.replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:").replace('$', "$$"))
}
