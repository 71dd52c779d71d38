//! Refuses a source that nests deeply enough to overflow the stack of glslang or naga, which recurse on it.

use std::path::Path;

use super::Error;

/// The deepest that a syntax tree may be. SPIR-V itself allows 1,023 levels of control flow.
const MAX_DEPTH: usize = 4096;

/// The text's words and other characters, without comments and white space, each with the text after it.
fn tokens(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let end = match rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => break,
            };
            rest = rest[2..].split_once(end)?.1;
        }
        let word = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word.max(rest.chars().next()?.len_utf8()));
        Some((token, rest))
    })
}

/// Bounds the depth from above: each open bracket is a level, and so is each operator and `else` of the statement or
/// list item in hand.
pub fn check(name: &Path, text: &str) -> Result<(), Error> {
    let (mut depth, mut brackets, mut has_ended) = (0, Vec::new(), false);
    for (token, rest) in tokens(text) {
        if has_ended && token != "else" {
            depth = brackets.last().copied().unwrap_or(0);
        }
        has_ended = matches!(token, ";" | "," | "}" | "#");
        match token {
            "(" | "[" | "{" => {
                depth += 1;
                brackets.push(depth);
            }
            ")" | "]" | "}" => depth = brackets.pop().map_or(0, |inside| inside - 1),
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "~" | "!" | "<" | ">" | "=" | "?" => depth += 1,
            // naga takes far more stack over these, and each is one of SPIR-V's levels.
            "else" => depth += 4,
            "." if rest.starts_with(char::is_alphabetic) => depth += 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            let (name, line) = (name.display(), text[..text.len() - rest.len()].lines().count());
            let cause = format!(
                "brackets, operators and else-ifs nest too deeply (over {MAX_DEPTH} levels); split the statement"
            );
            return Err(Error::Input(format!("{name}:{line}: {cause}")));
        }
    }
    Ok(())
}
