//! Shader files and texts to SPIR-V words, and the Khronos tools that check them.
//!
//! Binary input needs no feature. GLSL and HLSL need `glslang`, WGSL needs `wgsl`, and assembly, validation and the
//! peer optimizer need `tools`, which runs the SPIRV-Tools programs on `PATH`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod delegate;
mod detect;
#[cfg(feature = "glslang")]
mod glslang;
#[cfg(feature = "glslang")]
mod includes;
mod named;
#[cfg(any(feature = "glslang", feature = "wgsl"))]
mod nesting;
mod options;
#[cfg(feature = "glslang")]
mod registers;
mod tokens;
#[cfg(feature = "tools")]
mod tools;
#[cfg(feature = "wgsl")]
mod unlayout;
#[cfg(feature = "wgsl")]
mod wgsl;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use detect::{is_shader_file, is_shader_file_for};
pub use options::{DebugInfo, Language, SourceOptions, Stage, TargetEnv};
#[cfg(feature = "tools")]
pub use tools::{Peer, Validation, disassemble, spirv_opt, validate};

/// The largest file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

/// The largest GLSL, HLSL or WGSL source, in bytes.
const MAX_SOURCE_SIZE: usize = 16 << 20;

/// Why a shader could not be compiled or checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is at fault. Errors of compilation name the file.
    #[error("{0}")]
    Input(String),
    /// A tool is missing or has crashed, or this build lacks the front end.
    #[error("{0}")]
    Tool(String),
}

impl Error {
    fn input(name: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", name.display()))
    }
}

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
    fn new(words: Vec<u32>, language: Language) -> Self {
        Self { words, language, text: None, includes: Vec::new(), warnings: Vec::new() }
    }

    /// Whether the module may be invalid until it is optimized: HLSL can keep resources in locals and parameters.
    pub fn may_need_legalization(&self) -> bool {
        self.language == Language::Hlsl
    }

    /// The unoptimized module as a driver may be given it, or why it is invalid.
    ///
    /// HLSL that is not valid as it stands is legalized by spirv-opt, so that the original in a comparison shares no
    /// fault with spvhone's passes.
    #[cfg(feature = "tools")]
    pub fn valid_words(&self, validation: &Validation) -> Result<Vec<u32>, Error> {
        match validate(&self.words, validation) {
            Err(Error::Input(_)) if self.may_need_legalization() => {
                let words = spirv_opt(&self.words, Peer::Legalize)?;
                validate(&words, validation).map(|()| words)
            }
            checked => checked.map(|()| self.words.clone()),
        }
    }
}

/// Reads and compiles a file. Its name and content tell the language and stage, unless the options do.
pub fn compile_file(path: &Path, options: &SourceOptions) -> Result<Compiled, Error> {
    compile(path, &read_file(path)?, options)
}

/// Compiles all that a reader gives, as [`compile`] does.
pub fn compile_reader(name: &Path, reader: impl Read, options: &SourceOptions) -> Result<Compiled, Error> {
    compile(name, &read(name, reader, 0)?, options)
}

/// Compiles a binary or a text. `name` stands in messages, hints at language and stage, and anchors `#include "..."`.
///
/// glslang and naga run in this process, and some sources crash them or take all memory. For sources that you do not
/// trust, `spvhone_hwtests::isolate_front_ends` moves them to child processes.
pub fn compile(name: &Path, bytes: &[u8], options: &SourceOptions) -> Result<Compiled, Error> {
    let language = detect::language(name, bytes, options)?;
    if language == Language::Spirv {
        return Ok(Compiled::new(binary(name, bytes)?, language));
    }
    if language != Language::Assembly && bytes.len() > MAX_SOURCE_SIZE {
        return Err(Error::input(name, format!("a source may have at most {} MiB", MAX_SOURCE_SIZE >> 20)));
    }
    let text = decode(name, bytes)?;
    let compiled: Result<Compiled, Error> = match language {
        _ if language != Language::Assembly
            && let Some(result) = delegate::compile(name, &text, language, options) =>
        {
            result
        }
        #[cfg(feature = "tools")]
        Language::Assembly => tools::assemble(name, &text, options.target_env),
        #[cfg(feature = "glslang")]
        Language::Glsl | Language::Hlsl => with_deep_stack(|| glslang::compile(name, &text, language, options)),
        #[cfg(feature = "wgsl")]
        Language::Wgsl => with_deep_stack(|| wgsl::compile(name, &text, options)),
        _ => Err(Error::Tool(format!("{}: this build has no front end for {language}", name.display()))),
    };
    Ok(Compiled { text: Some(text), ..compiled? })
}

/// glslang and naga recurse once for each operator of an expression. Pages that are not touched cost nothing.
#[cfg(any(feature = "glslang", feature = "wgsl"))]
fn with_deep_stack(work: impl FnOnce() -> Result<Compiled, Error> + Send) -> Result<Compiled, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(128 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::Tool(format!("cannot start the front end: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(Error::Tool("the front end crashed".into())))
    })
}

fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let file = std::fs::File::open(path).map_err(|error| Error::input(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    check_size(path, size)?;
    read(path, file, size as usize)
}

fn read(name: &Path, reader: impl Read, expected_size: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected_size);
    reader.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::input(name, error))?;
    check_size(name, bytes.len() as u64).map(|()| bytes)
}

fn check_size(name: &Path, size: u64) -> Result<(), Error> {
    if size > MAX_FILE_SIZE as u64 {
        return Err(Error::input(name, format!("a shader may have at most {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(())
}

fn decode(name: &Path, bytes: &[u8]) -> Result<String, Error> {
    if bytes.contains(&0) {
        return Err(Error::input(name, "the text has NUL bytes; if it is UTF-16, save it as UTF-8"));
    }
    delegate::count_text(bytes.len());
    Ok(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether a line is this preprocessor directive.
fn directive(line: &str, words: &str) -> bool {
    let rest = line.trim_start().strip_prefix('#');
    rest.and_then(|rest| words.split(' ').try_fold(rest, |rest, word| rest.trim_start().strip_prefix(word))).is_some()
}

fn binary(name: &Path, bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let Some(word) = detect::byte_order(bytes) else {
        return Err(Error::input(name, "not a SPIR-V binary: it does not start with the magic number 0x07230203"));
    };
    match bytes.as_chunks::<4>() {
        (words, []) if words.len() >= 5 => Ok(words.iter().copied().map(word).collect()),
        _ => Err(Error::input(name, format!("truncated SPIR-V: {} bytes are no header and whole words", bytes.len()))),
    }
}
