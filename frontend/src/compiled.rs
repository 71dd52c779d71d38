//! What a front end gives.

use std::path::PathBuf;

use crate::Language;

/// A shader as SPIR-V.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The module, in native byte order. It has not been validated.
    pub words: Vec<u32>,
    /// What the input was written in.
    pub language: Language,
    /// The input's text, with LF line ends and no BOM; `None` for a binary.
    pub text: Option<String>,
    /// The files that `#include` read.
    pub includes: Vec<PathBuf>,
    /// What the front end warned of.
    pub warnings: Vec<String>,
}

impl Compiled {
    pub(crate) fn new(words: Vec<u32>, language: Language) -> Self {
        Self { words, language, text: None, includes: Vec::new(), warnings: Vec::new() }
    }

    /// Whether the module may be invalid until it is optimized: HLSL can keep resources in locals and parameters.
    pub fn may_need_legalization(&self) -> bool {
        self.language == Language::Hlsl
    }
}
