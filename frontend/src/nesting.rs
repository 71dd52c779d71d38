//! Refuses a source that nests deeply enough to overflow the stack of glslang or naga, which recurse on it.

use std::path::Path;

use super::Error;
use super::tokens::tokens;

/// The deepest that a syntax tree may be. SPIR-V itself allows 1,023 levels of control flow.
const MAX_DEPTH: usize = 4096;
/// Commas nest too where they are operators. No instruction holds more operands, so no call has more either.
const MAX_COMMAS: usize = 1 << 16;

/// Bounds the depth from above: each open bracket is a level, and so is each operator and `else` of the statement or
/// list item in hand.
pub fn check(name: &Path, text: &str) -> Result<(), Error> {
    let (mut depth, mut brackets, mut has_ended) = (0, Vec::new(), false);
    // The commas in each open bracket since its last statement; none in an initializer, where they are no operators.
    let (mut commas, mut previous) = (vec![Some(0)], "");
    for (token, rest) in tokens(text) {
        match token {
            "{" if previous == "=" || commas.last() == Some(&None) => commas.push(None),
            "(" | "[" | "{" => commas.push(Some(0)),
            ")" | "]" | "}" if commas.len() > 1 => _ = commas.pop(),
            "," | ";" => {
                let count = commas.last_mut().and_then(Option::as_mut);
                count.into_iter().for_each(|count| *count = if token == "," { *count + 1 } else { 0 });
            }
            _ => {}
        }
        previous = token;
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
        let cause = match commas.last() {
            _ if depth > MAX_DEPTH => {
                format!("brackets, operators and else-ifs nest too deeply (over {MAX_DEPTH} levels)")
            }
            Some(&Some(MAX_COMMAS)) => format!("an expression or a list has too many commas ({MAX_COMMAS} or more)"),
            _ => continue,
        };
        let line = text[..text.len() - rest.len()].lines().count();
        return Err(Error::Input(format!("{}:{line}: {cause}; split the statement", name.display())));
    }
    Ok(())
}
