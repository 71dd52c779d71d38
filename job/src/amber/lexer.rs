//! Words, numbers and raw blocks of a script, line by line.

use crate::Value;

/// A message; whoever catches it knows the line.
pub type Parsed<T = ()> = Result<T, String>;

#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    pub line: usize,
}

/// A word as a message shows it.
pub fn quote(word: &str) -> String {
    let short: String = word.chars().take(60).collect();
    format!("{short:?}{}", if short.len() < word.len() { "..." } else { "" })
}

/// The message for a word that is not one of `wanted`.
pub fn unexpected(word: Option<&str>, wanted: &str) -> String {
    match word {
        None => format!("expected {wanted} before the end of the line"),
        Some(word) => format!("expected {wanted}, not {}", quote(word)),
    }
}

pub fn number(word: &str) -> Option<Value> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        return u64::from_str_radix(hex, 16).ok().map(|value| Value::Int(sign * i128::from(value)));
    }
    word.parse().map(Value::Int).or_else(|_| word.parse().map(Value::Float)).ok()
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { rest: text.trim_start_matches('\u{feff}'), line: 1 }
    }

    /// Passes spaces, a comment, and line breaks after a backslash.
    fn skip_blanks(&mut self) {
        let blank = |c: char| c != '\n' && (c.is_whitespace() || c == ',');
        loop {
            self.rest = self.rest.trim_start_matches(blank);
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            match self.rest.strip_prefix('\\').and_then(|rest| rest.trim_start_matches(blank).strip_prefix('\n')) {
                Some(rest) => (self.rest, self.line) = (rest, self.line + 1),
                None => return,
            }
        }
    }

    /// The next word of this line. Double quotes let a word hold spaces.
    pub fn next(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        if let Some(quoted) = self.rest.strip_prefix('"') {
            let (word, rest) = quoted.split_at(quoted.find(['"', '\n']).unwrap_or(quoted.len()));
            self.rest = rest.strip_prefix('"').unwrap_or(rest);
            return Some(word);
        }
        let length = self.rest.find(|c: char| c.is_whitespace() || c == ',' || c == '#').unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// The next word of this or a later line.
    pub fn next_anywhere(&mut self) -> Option<&'a str> {
        loop {
            if let Some(word) = self.next() {
                return Some(word);
            }
            self.rest = self.rest.strip_prefix('\n')?;
            self.line += 1;
        }
    }

    /// The next word of the block that began at line `start`, or `None` at its `END`.
    pub fn next_in_block(&mut self, start: usize) -> Parsed<Option<&'a str>> {
        match self.next_anywhere() {
            Some(word) => Ok(Some(word).filter(|&word| word != "END")),
            None => Err(self.unclosed(start)),
        }
    }

    fn unclosed(&mut self, start: usize) -> String {
        self.line = start;
        "this block has no END".into()
    }

    /// The lines after this one, up to the first that starts with the word `END`.
    pub fn raw_block(&mut self) -> Parsed<String> {
        self.end_of_line()?;
        let (start, mut text) = (self.line, String::new());
        while let Some(rest) = self.rest.strip_prefix('\n') {
            let line;
            (line, self.rest) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
            self.line += 1;
            if line.split('#').next().is_some_and(|code| code.trim() == "END") {
                return Ok(text);
            }
            text.extend([line.trim_end_matches('\r'), "\n"]);
        }
        Err(self.unclosed(start))
    }

    pub fn end_of_line(&mut self) -> Parsed {
        self.next().map_or(Ok(()), |word| Err(unexpected(Some(word), "the end of the line")))
    }

    /// Takes the next word if it is this one.
    pub fn eat(&mut self, keyword: &str) -> bool {
        self.peek() == Some(keyword) && self.next().is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> Parsed {
        if self.eat(keyword) { Ok(()) } else { Err(unexpected(self.next(), keyword)) }
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.next().ok_or_else(|| unexpected(None, what))
    }

    /// One of some named values, in any letter case.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        let word = self.next();
        let found = choices.iter().find(|(name, _)| word.is_some_and(|word| word.eq_ignore_ascii_case(name)));
        found.map(|&(_, value)| value).ok_or_else(|| {
            unexpected(
                word,
                &format!("one of {}", choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")),
            )
        })
    }

    pub fn switch(&mut self) -> Parsed<bool> {
        self.choice(&[("on", true), ("off", false)])
    }

    pub fn at_number(&self) -> bool {
        self.peek().and_then(number).is_some()
    }

    pub fn value(&mut self) -> Parsed<Value> {
        let word = self.next();
        word.and_then(number).ok_or_else(|| unexpected(word, "a number"))
    }

    pub fn float(&mut self) -> Parsed<f32> {
        Ok(self.value()?.as_f64() as f32)
    }

    pub fn within(&mut self, least: u32, greatest: u32) -> Parsed<u32> {
        let word = self.next();
        match word.and_then(number) {
            Some(Value::Int(value)) if (least.into()..=greatest.into()).contains(&value) => Ok(value as u32),
            _ => Err(unexpected(word, &format!("a whole number from {least} to {greatest}"))),
        }
    }

    pub fn uint(&mut self) -> Parsed<u32> {
        self.within(0, u32::MAX)
    }

    pub fn positive(&mut self) -> Parsed<u32> {
        self.within(1, u32::MAX)
    }

    /// The number after an optional keyword.
    pub fn uint_after(&mut self, keyword: &str) -> Parsed<Option<u32>> {
        self.eat(keyword).then(|| self.uint()).transpose()
    }
}
