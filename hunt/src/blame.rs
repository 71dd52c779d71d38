//! Finds the first pass that changes a result.

use serde::Serialize;
use spvhone_backend::{Optimized, Options};

/// The first pass run after which a module is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The pass; `None` if reading and writing the module is enough.
    pub pass: Option<String>,
    /// The number of pass runs up to and including it.
    pub run: usize,
    /// The IR that it was given.
    pub ir_before: String,
    /// The IR that it left, or the optimizer's error.
    pub ir_after: String,
}

/// Optimizes with ever more passes until `is_wrong` holds for the module or the optimizer fails.
///
/// `optimize` is [`spvhone_backend::optimize`] with its input bound. Every step is tried in order, since a later pass
/// can hide an earlier one's fault. Returns `None` if no step is wrong.
pub fn blame<E>(
    options: &Options,
    optimize: &dyn Fn(&Options) -> Result<Optimized, spvhone_backend::Error>,
    is_wrong: &mut dyn FnMut(&[u32]) -> Result<bool, E>,
) -> Result<Option<Blame>, E> {
    let mut options = options.clone();
    let names: Vec<_> = optimize(&options).iter().flat_map(|whole| &whole.runs).map(|run| run.name).collect();
    let last = options.pass_limit.unwrap_or(usize::MAX);
    (options.print_ir, options.strict) = (true, true);

    let mut before = Optimized::default();
    for run in 0..=last {
        options.pass_limit = Some(run);
        let (pass, ir_after) = match optimize(&options) {
            Ok(after) if after.runs.len() < run => break,
            Ok(after) if after.words == before.words || !is_wrong(&after.words)? => {
                before = after;
                continue;
            }
            Ok(after) => (after.runs.last().map(|run| run.name), after.ir.unwrap_or_default()),
            Err(error) => {
                let name =
                    |index| names.get(index).copied().or_else(|| failing_pass(&options, &before, optimize, &error));
                (run.checked_sub(1).map(|index| name(index).unwrap_or("a pass that fails")), error.to_string())
            }
        };
        return Ok(Some(Blame {
            pass: pass.map(str::to_owned),
            run,
            ir_before: before.ir.unwrap_or_default(),
            ir_after,
        }));
    }
    Ok(None)
}

/// A failed run names no passes, so each is tried as the next after those that gave `before`.
fn failing_pass(
    options: &Options,
    before: &Optimized,
    optimize: &dyn Fn(&Options) -> Result<Optimized, spvhone_backend::Error>,
    error: &spvhone_backend::Error,
) -> Option<&'static str> {
    let mut options = options.clone();
    spvhone_backend::pass_names().into_iter().find(|&name| {
        options.passes = Some(before.runs.iter().map(|run| run.name).chain([name]).map(String::from).collect());
        optimize(&options).is_err_and(|found| found == *error)
    })
}
