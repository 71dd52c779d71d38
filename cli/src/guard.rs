//! The one check of all that a command is to write, made before its work starts.

use std::io::Read;
use std::path::{Path, PathBuf};

use spvhone_frontend::{Language, Stage};

use crate::exit::Failure;

/// The endings of what users write or feed to shaders, beside the names of languages and stages.
const PRECIOUS: [&str; 13] =
    ["amber", "h", "hpp", "hlsli", "glsli", "inc", "fx", "fxh", "slang", "npy", "png", "bin", "raw"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Module,
    Assembly,
    Script,
    /// Text that no command reads as a shader: a report, a tuning, a depfile or the IR.
    Report,
    Folder,
}

impl Kind {
    /// Whether a file is of this kind, by its name or its first bytes.
    fn has(self, path: &Path) -> bool {
        let starts_with = |starts: &[&[u8]]| {
            let mut head = Vec::new();
            _ = std::fs::File::open(path).and_then(|file| file.take(8).read_to_end(&mut head));
            starts.iter().any(|start| head.starts_with(start))
        };
        match self {
            Kind::Module => ending(path) == "spv" || starts_with(&[b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"]),
            Kind::Assembly => ["spvasm", "asm"].contains(&ending(path).as_str()) || starts_with(&[b"; SPIR-V"]),
            Kind::Script => ending(path) == "amber",
            Kind::Report | Kind::Folder => false,
        }
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_named_like_an_input(path: &Path) -> bool {
    let ending = ending(path);
    ending.parse::<Language>().is_ok() || ending.parse::<Stage>().is_ok() || PRECIOUS.contains(&ending.as_str())
}

/// Refuses outputs that would replace an input, another output or what looks like a source, or that cannot be written.
/// A module may take the place of the input that it was made from, in the same form.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = (Option<&'a Path>, Kind)>,
    inputs: impl IntoIterator<Item = &'a Path> + Clone,
) -> Result<(), Failure> {
    for (path, folder) in check_names(outputs, inputs)? {
        tempfile::tempfile_in(folder).map_err(|error| refusal(path, &error.kind()))?;
    }
    Ok(())
}

fn refusal(path: &Path, cause: &dyn std::fmt::Display) -> Failure {
    Failure::bad_input(format!("cannot write {}: {cause}", path.display()))
}

/// [`check`] without the trial write, for one output whose work is quicker than that. Returns each output with the
/// folder in which something will be made for it.
pub fn check_names<'a>(
    outputs: impl IntoIterator<Item = (Option<&'a Path>, Kind)>,
    inputs: impl IntoIterator<Item = &'a Path> + Clone,
) -> Result<Vec<(&'a Path, PathBuf)>, Failure> {
    let (mut places, mut folders) = (Vec::new(), Vec::new());
    for (path, kind) in outputs.into_iter().filter_map(|(path, kind)| Some((path.filter(|&path| path != "-")?, kind))) {
        let refuse = |cause: &dyn std::fmt::Display| refusal(path, cause);
        let existing = path.metadata().ok();
        match &existing {
            Some(found) if found.is_dir() != (kind == Kind::Folder) => {
                return Err(refuse(&if found.is_dir() { "it is a folder" } else { "it is not a folder" }));
            }
            // A device or a pipe.
            Some(found) if !found.is_dir() && !found.is_file() => continue,
            _ => {}
        }
        let (place, nearest) = resolve(path).map_err(|error| refuse(&error))?;
        if kind != Kind::Folder {
            check_inputs(path, kind, inputs.clone())?;
            let has_contents = existing.is_some_and(|found| found.len() > 0);
            let is_at_risk = kind == Kind::Report || (has_contents && !kind.has(path));
            if is_at_risk && (is_named_like_an_input(path) || is_named_like_an_input(&place)) {
                return Err(refuse(&"expected the name of an output, not an input such as a shader"));
            }
        }
        if places.contains(&place) {
            return Err(refuse(&"another output has the same name"));
        }
        let folder = if kind != Kind::Folder && nearest == place { place.parent().unwrap_or(&place) } else { &nearest };
        folders.push((path, folder.to_owned()));
        places.push(place);
    }
    Ok(folders)
}

/// The part of [`check`] that can be made again once more inputs are known, such as includes.
pub fn check_inputs<'a>(output: &Path, kind: Kind, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
    let Some(place) = output.canonicalize().ok().filter(|place| place.is_file()) else { return Ok(()) };
    let may_replace = || matches!(kind, Kind::Module | Kind::Assembly) && kind.has(output);
    match inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == place)) && !may_replace() {
        true => Err(refusal(output, &"expected the name of an output, not an input")),
        false => Ok(()),
    }
}

/// The one true path of what may not exist yet, and the nearest part of it that does.
fn resolve(path: &Path) -> std::io::Result<(PathBuf, PathBuf)> {
    let path = std::path::absolute(path)?;
    let known = path.ancestors().find(|part| part.exists()).unwrap_or(&path);
    let nearest = known.canonicalize()?;
    Ok((nearest.components().chain(path.components().skip(known.components().count())).collect(), nearest))
}
