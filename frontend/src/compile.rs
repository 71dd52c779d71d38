//! Hands a shader to the front end for its language.

use std::io::Read;
use std::path::Path;

use crate::file::{read, read_file};
use crate::text::{MAX_SOURCE_SIZE, decode};
use crate::{Compiled, Error, Language, SourceOptions, delegate, detect};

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
    if options.only_preprocesses && !matches!(language, Language::Glsl | Language::Hlsl) {
        return Err(Error::input(name, format!("{language} has no preprocessor")));
    }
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
        Language::Assembly => crate::tools::assemble(name, &text, options.target_env),
        #[cfg(feature = "glslang")]
        Language::Glsl | Language::Hlsl => with_deep_stack(|| crate::glslang::compile(name, &text, language, options)),
        #[cfg(feature = "wgsl")]
        Language::Wgsl => with_deep_stack(|| crate::wgsl::compile(name, &text, options)),
        _ => Err(Error::Tool(format!("{}: this build has no front end for {language}", name.display()))),
    };
    compiled.map(|compiled| Compiled { text: compiled.text.or(Some(text)), ..compiled })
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

/// Reads a binary module. A program that calls only this links no front end.
#[doc(hidden)]
pub fn read_binary(path: &Path) -> Result<Vec<u32>, Error> {
    binary(path, &read_file(path)?)
}

fn binary(name: &Path, bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let Some(is_big_endian) = detect::is_big_endian(bytes) else {
        return Err(Error::input(name, "not a SPIR-V binary: it does not start with the magic number 0x07230203"));
    };
    let word = |&bytes| if is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    match bytes.as_chunks::<4>() {
        (words, []) if words.len() >= 5 => Ok(words.iter().map(word).collect()),
        _ => Err(Error::input(name, format!("truncated SPIR-V: {} bytes are no header and whole words", bytes.len()))),
    }
}
