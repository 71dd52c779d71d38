//! The optimizer, with the best explanation that there is where it fails.

use spvhone_backend::{Error, Optimized, Options};
use spvhone_frontend::{self as frontend, Validation};

use crate::exit::Failure;

/// glslang has faults in its HLSL that no legalizing mends. Where spirv-val is installed, they get no further.
pub fn check_legalized(words: &[u32]) -> Result<(), Failure> {
    let mut any_layout = Validation::permissive();
    any_layout.skip_block_layout = true;
    match frontend::validate(words, &any_layout) {
        Err(frontend::Error::Input(cause)) => {
            Err(Failure::bad_input(format!("what glslang makes of this HLSL stays {cause}\nDXC may compile it")))
        }
        _ => Ok(()),
    }
}

/// Where the optimizer gives up, an invalid input is the likeliest cause, and spirv-val can name it.
pub fn or_refuse(words: &[u32], mut options: Options) -> Result<Optimized, Failure> {
    let strict = std::mem::replace(&mut options.strict, true);
    let gave_up = match spvhone_backend::optimize(words, &options) {
        Err(error @ (Error::Internal(_) | Error::Unsupported(_))) => error,
        result => return Ok(result?),
    };
    let mut lenient = Validation::permissive();
    (lenient.skip_block_layout, lenient.before_hlsl_legalization) = (true, true);
    options.strict = false;
    match frontend::validate(words, &lenient) {
        // What is unknown to the optimizer may be too new for the installed validator too.
        Err(invalid @ frontend::Error::Input(_)) if matches!(gave_up, Error::Internal(_)) => Err(invalid.into()),
        _ if strict => Err(gave_up.into()),
        _ => Ok(spvhone_backend::optimize(words, &options)?),
    }
}
