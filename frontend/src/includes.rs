//! Resolves `#include` on the file system.

use std::collections::HashSet;
use std::ffi::CString;
use std::path::{Path, PathBuf};

use super::text::{MAX_SOURCE_SIZE, directive};
use super::{Error, nesting};

const MAX_DEPTH: usize = 64;

/// The first failure ends the compilation.
pub struct Files<'a> {
    main: &'a Path,
    dirs: &'a [PathBuf],
    /// Each file once, as it was first reached.
    pub read: Vec<PathBuf>,
    /// The same and the main file, by their one true path.
    seen: HashSet<PathBuf>,
    size: usize,
    /// Whether any of them has `[[vk::binding]]`.
    pub chooses_bindings: bool,
    pub failure: Option<Error>,
}

/// A path as a `#line` directive can quote it.
pub fn line_name(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/").replace(['"', '\n'], "_")
}

/// glslang would warn that it does not implement the pragma.
pub fn without_pragma_once(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    lines
        .map(|line| line.split_once("once").filter(|_| directive(line, "pragma once")).map_or(line, |parts| parts.1))
        .collect()
}

impl<'a> Files<'a> {
    pub fn new(main: &'a Path, dirs: &'a [PathBuf]) -> Self {
        let seen = main.canonicalize().into_iter().collect();
        Files { main, dirs, read: Vec::new(), seen, size: 0, chooses_bindings: false, failure: None }
    }

    fn find(&self, name: &str, from: &Path, quoted: bool) -> Result<PathBuf, Error> {
        let beside = from.parent().filter(|_| quoted);
        let folders = || beside.into_iter().chain(self.dirs.iter().map(PathBuf::as_path));
        // Sources from Windows separate folders with backslashes.
        let relative = name.replace('\\', "/");
        folders().map(|folder| folder.join(&relative)).find(|path| path.is_file()).ok_or_else(|| {
            let advice = match folders().find_map(|folder| in_other_case(folder, &relative)) {
                Some(path) => format!("{} differs from it in letter case", path.display()),
                None => "add its folder with -I".into(),
            };
            Error::input(from, format!("cannot find the include \"{name}\"; {advice}"))
        })
    }

    fn load(&mut self, name: &str, from: &Path, quoted: bool, depth: usize) -> Result<(String, String), Error> {
        if depth > MAX_DEPTH {
            let cause = format!("includes nest deeper than {MAX_DEPTH}; does \"{name}\" lack an include guard?");
            return Err(Error::input(from, cause));
        }
        let path = self.find(name, from, quoted)?;
        let text = crate::text::decode(&path, &crate::file::read_file(&path)?)?;
        nesting::check(&path, &text)?;
        // Counting a floor for each file bounds the number of includes too.
        self.size += text.len().max(1024);
        if self.size > 4 * MAX_SOURCE_SIZE {
            return Err(Error::input(self.main, format!("the includes come to over {} MiB", MAX_SOURCE_SIZE >> 18)));
        }
        self.chooses_bindings |= text.contains("vk::binding");
        let name = line_name(&path);
        if self.seen.insert(path.canonicalize().map_err(|error| Error::input(&path, error))?) {
            self.read.push(path);
        } else if text.lines().any(|line| directive(line, "pragma once")) {
            return Ok((name, "\n".into()));
        }
        Ok((name, without_pragma_once(&text)))
    }
}

/// The file that a system which ignores letter case would find.
fn in_other_case(folder: &Path, relative: &str) -> Option<PathBuf> {
    relative
        .split('/')
        .try_fold(folder.to_owned(), |folder, part| {
            let mut names = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
            let name = names.find(|name| name.eq_ignore_ascii_case(part));
            Some(folder.join(name.or([".", "..", ""].contains(&part).then(|| part.into()))?))
        })
        .filter(|path| path.is_file())
}

impl spvhone_glslang::Includer for Files<'_> {
    fn include(&mut self, name: &str, from: &str, quoted: bool, depth: usize) -> Option<(CString, CString)> {
        if self.failure.is_some() {
            return None;
        }
        let from = if from.is_empty() { self.main } else { Path::new(from) };
        let (name, text) = self.load(name, from, quoted, depth).map_err(|error| self.failure = Some(error)).ok()?;
        CString::new(name).ok().zip(CString::new(text).ok())
    }
}
