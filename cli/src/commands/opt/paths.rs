//! Which files `opt` reads, and where each result goes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use spvhone_frontend::Language;

use super::{Args, Emit};
use crate::exit::Failure;
use crate::search::Wanted;

/// Each input with its output.
pub(super) fn jobs(args: &Args, emit: Emit) -> Result<Vec<(PathBuf, PathBuf)>, Failure> {
    let (input, stream) = (&args.input, Path::new("-"));
    let output = match &args.output {
        Some(output) => output.as_path(),
        None if emit != Emit::Spv && !input.is_dir() => stream,
        None => return Err(Failure::bad_input("give the output with -o OUT, or -o - for standard output")),
    };
    if args.depfile.is_some() && output == stream {
        return Err(Failure::bad_input("--depfile needs an output file; give one with -o"));
    }
    if !input.is_dir() {
        let into_folder = input.file_name().filter(|_| output.is_dir() && input != stream);
        let output = into_folder.map_or(output.to_owned(), |name| output_name(&output.join(name), emit));
        return Ok(vec![(input.clone(), output)]);
    }
    if output == stream || output.is_file() {
        return Err(Failure::bad_input(format!("{} is a folder, so -o must name a folder too", input.display())));
    }
    // An output folder inside the input holds an earlier run's results.
    let inner = input.canonicalize().ok().zip(output.canonicalize().ok());
    let inner = inner.and_then(|(from, to)| Some(input.join(to.strip_prefix(&from).ok().filter(|_| from != to)?)));
    let mut sources = BTreeMap::new();
    let wanted = Wanted { shaders: Some(args.source.options()), scripts: false, captures: false };
    for path in wanted.under(input, inner.as_deref()) {
        let target = output_name(&output.join(path.strip_prefix(input).unwrap_or(&path)), emit);
        if let Some(other) = sources.insert(target.clone(), path.clone()) {
            let (other, path, target) = (other.display(), path.display(), target.display());
            return Err(Failure::bad_input(format!("{other} and {path} would both be written to {target}; move one")));
        }
    }
    if sources.is_empty() {
        return Err(Failure::bad_input("the folder has no shaders").in_file(input));
    }
    Ok(sources.into_iter().map(|(output, input)| (input, output)).collect())
}

/// `a.comp` gives `a.comp.spv`; `a.spv` and `a.spvasm` give `a.spv`.
fn output_name(path: &Path, emit: Emit) -> PathBuf {
    let extension = match emit {
        Emit::Spv => "spv",
        Emit::Asm => "spvasm",
        Emit::Ir => "ir",
    };
    match path.extension().and_then(|old| old.to_str()?.parse().ok()) {
        Some(Language::Spirv | Language::Assembly) => path.with_extension(extension),
        _ => path.with_added_extension(extension),
    }
}
