//! The run from words to words.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::grammar::Op;
use crate::ir::Module;
use crate::{Error, Level, Optimized, Options, Remark, passes, pipeline, read};

/// A module with at most this many merge instructions and calls nests too little to need a stack of its own.
const SHALLOW: usize = 64;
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
        let (module, warnings) = read::read(words)?;
        Ok(Parsed { globals: module.without_functions(), module, warnings })
    }

    /// The module with the options' specialization constants put in, and the warnings so far.
    fn variant(&self, options: &Options) -> Result<(Module, Vec<String>), Error> {
        let mut warnings = self.warnings.clone();
        if !options.sets_constants() {
            return Ok((self.module.clone(), warnings));
        }
        let mut module = self.globals.clone();
        passes::specialize::set_constants(&mut module, options, &mut warnings)?;
        module.import_functions(&self.module);
        Ok((module, warnings))
    }
}

impl Shader {
    /// Reads a SPIR-V module. Fails only with [`Error::Invalid`].
    pub fn parse(words: &[u32]) -> Result<Shader, Error> {
        match guarded(words, || Parsed::new(words)) {
            Err(error @ Error::Invalid(_)) => Err(error),
            parsed => Ok(Shader { words: words.to_vec(), parsed }),
        }
    }

    /// As [`optimize`], without reading the module again. Code that the options' constants switch off costs no time.
    pub fn optimize(&self, options: &Options) -> Result<Optimized, Error> {
        run(&self.words, options, || self.parsed.as_ref().map_err(Error::clone)?.variant(options))
    }
}

/// Optimizes a SPIR-V module.
///
/// The module must be valid for Vulkan, or be what [`Level::Legalize`](crate::Level::Legalize) takes. Only what the
/// optimizer relies on is checked here.
pub fn optimize(words: &[u32], options: &Options) -> Result<Optimized, Error> {
    run(
        words,
        options,
        || if options.sets_constants() { Parsed::new(words)?.variant(options) } else { read::read(words) },
    )
}

fn run(
    words: &[u32],
    options: &Options,
    parse: impl FnOnce() -> Result<(Module, Vec<String>), Error> + Send,
) -> Result<Optimized, Error> {
    pipeline::check(options)?;
    let result = guarded(words, || {
        let (module, warnings) = parse()?;
        let may_stand = options.level == Level::Size && !options.asks_for_edits() && !module.needs_legalizing();
        let mut optimized = pipeline::run(module, warnings, options)?;
        if may_stand && opcodes(&optimized.words).count() > opcodes(words).count() {
            let message = "the module is left as it is: it is smaller than its optimized form".into();
            optimized.remarks = vec![Remark { pass: "size", place: None, message }];
            (optimized.words, optimized.warnings) = (words.to_vec(), Vec::new());
        }
        Ok(optimized)
    });
    // Passing the input on would ignore values that the caller has fixed, and so compute something else.
    match result {
        Err(error @ (Error::Unsupported(_) | Error::Internal(_))) if !options.strict && !options.sets_constants() => {
            let warnings = vec![format!("{error}; the module is unchanged")];
            Ok(Optimized { words: words.to_vec(), warnings, ..Optimized::default() })
        }
        result => result,
    }
}

fn opcodes(words: &[u32]) -> impl Iterator<Item = u32> {
    let starts = std::iter::successors(Some(5), |&at| Some(at + (*words.get(at)? as usize >> 16).max(1)));
    starts.filter_map(|at| words.get(at)).map(|word| word & 0xffff)
}

/// Runs `work` on a stack that suits the module, and turns a panic into an error.
fn guarded<T: Send>(words: &[u32], work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let work = || {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::Internal(text.unwrap_or("the optimizer panicked").into()))
        })
    };
    if is_shallow(words) {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::Internal(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn is_shallow(words: &[u32]) -> bool {
    let nesting = [Op::BranchConditional, Op::Switch, Op::LoopMerge, Op::SelectionMerge, Op::FunctionCall];
    let nesting = nesting.map(Op::number);
    words.len() < 1 << 14 && opcodes(words).filter(|opcode| nesting.contains(opcode)).count() <= SHALLOW
}
