//! One-line checks for a `#[test]`.

use std::path::Path;

use spvhone_backend::Options;
use spvhone_frontend::SourceOptions;

use crate::report::{Case, Status};
use crate::{Candidate, CompareOptions, Error, Executor, Setup, Workload, compare, inputs, target_for};

/// Panics unless two compute or fragment shaders give the same outputs on the default device.
///
/// `flags` are the input and tolerance flags of `spvhone compare`, and may be empty. No device, or an inconclusive
/// result, panics too. The driver runs in the calling process, and `spirv-val` must be on `PATH`.
///
/// ```no_run
/// spvhone_hwtests::assert_agree("blur.comp", "blur_tiled.comp", "--push width=640,height=480 --ulp 4");
/// ```
#[track_caller]
pub fn assert_agree(original: impl AsRef<Path>, other: impl AsRef<Path>, flags: &str) {
    assert_passes(original.as_ref(), Some(other.as_ref()), flags);
}

/// As [`assert_agree`], with the optimized form as the other. It takes an AmberScript file too.
#[track_caller]
pub fn assert_optimized_agrees(shader: impl AsRef<Path>, flags: &str) {
    assert_passes(shader.as_ref(), None, flags);
}

#[track_caller]
fn assert_passes(original: &Path, other: Option<&Path>, flags: &str) {
    let case = check(original, other, flags).unwrap_or_else(Case::from);
    let notes = case.comparison.iter().flat_map(|comparison| comparison.inputs.iter().chain(&comparison.warnings));
    let notes: String = notes.map(|note| format!("\n  {note}")).collect();
    assert!(case.status == Status::Passed, "{}: {}{notes}", original.display(), case.message);
}

fn check(original: &Path, other: Option<&Path>, flags: &str) -> Result<Case, Error> {
    let ((inputs, tolerance), source) = (inputs::parse(flags)?, SourceOptions::default());
    let mut executor = Executor::open(&Setup::default())?;
    let mut workload = Workload::load(original, &source, &inputs, &mut executor)?;
    let candidate = match other {
        Some(path) => workload.candidate(path, &source)?,
        None => {
            let mut options = Options::default();
            (options.target, options.strict) = (target_for(executor.info()), true);
            Candidate::Optimized(options)
        }
    };
    let options = CompareOptions { tolerance: tolerance.given(), ..CompareOptions::default() };
    Ok(Case::compared(compare(&mut executor, &workload, &[candidate], &options)?, None))
}
