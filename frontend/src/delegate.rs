//! Lets a program run glslang and naga in another process. It is for `spvhone-hwtests` alone, and may change.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Compiled, Error, Language, SourceOptions};

/// The words, the includes, the warnings, and the text if it is not the one that was given.
pub type Parts = (Vec<u32>, Vec<PathBuf>, Vec<String>, Option<String>);

/// Compiles a text whose language the options name.
pub type Delegate = Box<dyn Fn(&Path, &str, &SourceOptions) -> Result<Parts, Error> + Send + Sync>;

static DELEGATE: OnceLock<Delegate> = OnceLock::new();
static TEXT_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Sends every GLSL, HLSL and WGSL source from now on to a delegate. The first one stays.
pub fn set(delegate: Delegate) {
    _ = DELEGATE.set(delegate);
}

/// How much text this process has been given, with includes: the measure of what compiling may take.
pub fn text_bytes() -> usize {
    TEXT_BYTES.load(Ordering::Relaxed)
}

pub(super) fn count_text(bytes: usize) {
    TEXT_BYTES.fetch_add(bytes, Ordering::Relaxed);
}

pub(super) fn compile(
    name: &Path,
    text: &str,
    language: Language,
    options: &SourceOptions,
) -> Option<Result<Compiled, Error>> {
    let parts = DELEGATE.get()?(name, text, &SourceOptions { language: Some(language), ..options.clone() });
    Some(parts.map(|(words, includes, warnings, text)| Compiled { words, language, text, includes, warnings }))
}
