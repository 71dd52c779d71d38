//! Finds the inputs in folders, and says which files are not taken.

use std::path::{Path, PathBuf};

use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_hwtests::{dispatches_in, is_capture, is_script};

use crate::console::tell;
use crate::exit::Failure;
use crate::files::has_extension;

/// How many of the files that are no shaders by their names are listed.
const LISTED: usize = 20;

/// What a command takes.
pub struct Wanted {
    pub shaders: Option<SourceOptions>,
    pub scripts: bool,
    pub captures: bool,
}

impl Wanted {
    fn takes(&self, path: &Path) -> bool {
        (self.scripts && is_script(path))
            || self.shaders.as_ref().is_some_and(|options| frontend::is_shader_file_for(path, options))
    }

    /// The files, and those in the folders.
    pub fn among(&self, paths: &[&Path], command: &str) -> Result<Vec<PathBuf>, Failure> {
        let mut found = Vec::new();
        for &path in paths {
            let is_folder = path.metadata().map_err(|error| Failure::bad_input(error).in_file(path))?.is_dir();
            found.extend(if is_folder { self.under(path, None) } else { vec![path.to_owned()] });
        }
        if found.is_empty() {
            return Err(Failure::bad_input(format!("found nothing to {command}")));
        }
        Ok(found)
    }

    /// The inputs under a folder, sorted, without those in one folder of it and those that are hidden. What cannot be
    /// read and may be or hold an input is among them, so that it fails by itself and the others go on.
    pub fn under(&self, folder: &Path, without: Option<&Path>) -> Vec<PathBuf> {
        let is_left_out = |path: &Path| {
            Some(path) == without
                || (path != folder && path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.'))
        };
        let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let (mut found, mut others) = (Vec::new(), Vec::new());
        let mut walk = walk.filter_entry(|entry| !is_left_out(entry.path()));
        while let Some(entry) = walk.next() {
            let (path, problem) = match &entry {
                Ok(entry) if entry.file_type().is_dir() && is_capture(entry.path()) => {
                    found.extend(dispatches_in(entry.path()).into_iter().filter(|_| self.captures));
                    walk.skip_current_dir();
                    continue;
                }
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => (entry.path(), None),
                Err(error) if error.loop_ancestor().is_some() => {
                    (error.path().unwrap_or(folder), Some("a link to a folder above it"))
                }
                Err(error) => (error.path().unwrap_or(folder), Some("a link that leads nowhere")),
            };
            let is_closed = || path.is_dir() && path.read_dir().is_err();
            let is_header = self.shaders.is_some() && ["glsl", "hlsl"].iter().any(|ending| has_extension(path, ending));
            match problem.or(is_header.then_some("taken for a header, as it has no entry point; --entry names one")) {
                _ if is_left_out(path) => {}
                _ if self.takes(path) || (problem.is_some() && is_closed()) => found.push(path.to_owned()),
                Some(reason) => tell(format!("note: passed over {}: {reason}", path.display())),
                None => others.push(path.display().to_string()),
            }
        }
        if self.shaders.is_some() && !others.is_empty() {
            let more =
                if others.len() > LISTED { format!(" and {} more", others.len() - LISTED) } else { String::new() };
            others.truncate(LISTED);
            tell(format!("note: passed over, as their names are no shaders': {}{more}", others.join(", ")));
        }
        found
    }
}
