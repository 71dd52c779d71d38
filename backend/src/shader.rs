//! The run from words to words.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ir::{Legality, MAX_NESTING, Module};
use crate::{Error, Level, Optimized, Options, Remark, passes, pipeline, read};

/// A module whose constructs and calls nest at most this deep needs no stack of its own.
const SHALLOW: usize = if cfg!(debug_assertions) { 16 } else { 96 };
/// Enough for the deepest nesting that is read, in a build without optimization. Only touched pages cost memory.
const STACK_BYTES: usize = 256 << 20;

/// A module that is read once and optimized many times, from any thread: say, for each set of specialization constants.
#[derive(Clone)]
pub struct Shader {
    words: Vec<u32>,
    /// The module, or why the words can only be passed on.
    parsed: Result<Parsed, Error>,
}

#[derive(Clone)]
struct Parsed {
    module: Module,
    globals: Module,
    warnings: Vec<String>,
}

impl Parsed {
    fn new(words: &[u32]) -> Result<Parsed, Error> {
        let (module, warnings) = parse(words)?;
        let globals = guarded(module.nesting, || Ok(module.without_functions()))?;
        Ok(Parsed { globals, module, warnings })
    }

    /// The module with the options' specialization constants put in, and the warnings so far.
    fn variant(&self, options: &Options) -> Result<(Module, Vec<String>), Error> {
        let mut warnings = self.warnings.clone();
        if !options.sets_constants() {
            return Ok((self.module.clone(), warnings));
        }
        let mut module = self.globals.clone();
        passes::specialize::set_constants(&mut module, options, &mut warnings)?;
        module.import_functions(&self.module, self.globals.node_count());
        Ok((module, warnings))
    }
}

impl Shader {
    /// Reads a SPIR-V module. Fails only with [`Error::Invalid`].
    pub fn parse(words: &[u32]) -> Result<Shader, Error> {
        match Parsed::new(words) {
            Err(error @ Error::Invalid(_)) => Err(error),
            parsed => Ok(Shader { words: words.to_vec(), parsed }),
        }
    }

    /// As [`optimize`], without reading the module again. Code that the options' constants switch off costs no time.
    pub fn optimize(&self, options: &Options) -> Result<Optimized, Error> {
        pipeline::check(options)?;
        let parsed = self.parsed.as_ref().map_err(Error::clone);
        let is_illegal = parsed.as_ref().is_ok_and(|parsed| parsed.module.legality == Legality::Illegal);
        let result = parsed
            .and_then(|parsed| guarded(parsed.module.nesting, || run(&self.words, parsed.variant(options)?, options)));
        or_unchanged(result, &self.words, is_illegal, options)
    }
}

/// Optimizes a SPIR-V module.
///
/// The module must be valid for Vulkan, or be what [`Level::Legalize`](crate::Level::Legalize) takes. Only what the
/// optimizer relies on is checked here.
pub fn optimize(words: &[u32], options: &Options) -> Result<Optimized, Error> {
    if options.sets_constants() {
        return Shader::parse(words)?.optimize(options);
    }
    pipeline::check(options)?;
    let parsed = parse(words);
    let is_illegal = parsed.as_ref().is_ok_and(|parsed| parsed.0.legality == Legality::Illegal);
    let result = parsed.and_then(|parsed| guarded(parsed.0.nesting, || run(words, parsed, options)));
    or_unchanged(result, words, is_illegal, options)
}

/// How deep a module nests shows only as it is read, so a first try on the caller's stack may have to give up.
fn parse(words: &[u32]) -> Result<(Module, Vec<String>), Error> {
    let within = |depth| guarded(depth, || read::read(words, depth));
    within(SHALLOW).or_else(|_| within(MAX_NESTING))
}

fn run(words: &[u32], (module, warnings): (Module, Vec<String>), options: &Options) -> Result<Optimized, Error> {
    // Shaders with an Invariant output must all be treated alike.
    let is_an_answer = module.legality == Legality::Legal && !module.has_invariant && !options.asks_for_edits();
    let may_stand = options.level == Level::Size && is_an_answer;
    let mut optimized = pipeline::run(module, warnings, options)?;
    if may_stand && instructions(&optimized.words) > instructions(words) {
        let message = "the module is left as it is: it is smaller than its optimized form".into();
        optimized.remarks = Vec::from_iter(options.remarks.then_some(Remark { pass: "size", place: None, message }));
        (optimized.words, optimized.warnings) = (words.to_vec(), Vec::new());
    }
    Ok(optimized)
}

fn or_unchanged(
    result: Result<Optimized, Error>,
    words: &[u32],
    is_illegal: bool,
    options: &Options,
) -> Result<Optimized, Error> {
    // The input is no answer if it is not yet valid, or ignores values that the caller has fixed.
    let may_stand = !is_illegal && options.level != Level::Legalize && !options.sets_constants();
    match result {
        Err(error @ (Error::Unsupported(_) | Error::Internal(_))) if may_stand && !options.strict => {
            let warnings = vec![format!("{error}; the module is unchanged")];
            Ok(Optimized { words: words.to_vec(), warnings, ..Optimized::default() })
        }
        result => result,
    }
}

fn instructions(words: &[u32]) -> usize {
    std::iter::successors(Some(5), |&at| Some(at + (*words.get(at)? as usize >> 16).max(1))).count() - 1
}

/// Runs `work` on a stack that suits this depth of nesting, and turns a panic into an error.
fn guarded<T: Send>(nesting: usize, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let work = || {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::Internal(text.unwrap_or("the optimizer panicked").into()))
        })
    };
    if nesting <= SHALLOW {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::Internal(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
