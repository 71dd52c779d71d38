//! A capture's folder, and its dispatches as jobs that are safe to hand to a driver.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use spvhone_job::capture::{BLOBS, Dispatch, INDEX, Index, is_dispatch};
use spvhone_job::reflect::Interface;
use spvhone_job::{Command, Descriptor, Job};
use spvhone_layer::facts::{Extent, Facts};

use super::{Rules, in_file};
use crate::Error;

fn is_index(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == INDEX)
}

/// Whether a file's name is that of a part of a capture.
pub fn is_captured(path: &Path) -> bool {
    is_dispatch(path) || is_index(path)
}

fn present(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether a folder is a capture. One whose recording was cut short has no index.
pub fn is_capture(folder: &Path) -> bool {
    let is_own = |path: PathBuf| {
        is_dispatch(&path)
            || path.ends_with(BLOBS)
            || path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.')
    };
    match (folder.join(INDEX).exists(), folder.join(BLOBS).is_dir()) {
        (true, has_blobs) => has_blobs || Index::load(folder).is_ok(),
        (false, has_blobs) => has_blobs && present(folder).all(is_own),
    }
}

/// The files of the index, which must lie in its folder.
fn listed(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let files = Index::load(folder)?.dispatches.into_iter().flat_map(|listed| listed.file);
    let within = |file: String| match Path::new(&file).file_name().is_some_and(|name| *name == *file) {
        true if is_dispatch(file.as_ref()) && !file.contains(char::is_control) => Ok(folder.join(file)),
        _ => Err(format!("it lists {file:?}, which is no dispatch in its folder")),
    };
    files.map(within).collect()
}

/// A capture's dispatches, sorted. Those that are missing, and an index that is damaged, are among them, so that each
/// fails by itself and the others go on.
pub fn dispatches_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: BTreeSet<_> = present(folder).filter(|path| is_dispatch(path)).collect();
    let index = folder.join(INDEX);
    if index.exists() {
        files.extend(listed(folder).unwrap_or_else(|_| vec![index]));
    }
    files.into_iter().collect()
}

pub(crate) struct Loaded {
    pub dispatch: Dispatch,
    /// Of its shader.
    pub interface: Interface,
    /// The strictest that its shader keeps, and why not stricter ones.
    pub rules: Rules,
    pub warning: Option<String>,
}

pub(crate) fn load(path: &Path) -> Result<Loaded, Error> {
    let read = || {
        if is_index(path) {
            let cause = listed(path.parent().unwrap_or(path)).err();
            return Err(Error::Input(cause.unwrap_or("this lists a capture: name its folder, or one dispatch".into())));
        }
        let dispatch = Dispatch::load(path).map_err(Error::Input)?;
        let words = &dispatch.job.shaders[0].words;
        let complaint = Rules::Vulkan.broken_by(words)?;
        let rules = if complaint.is_some() { Rules::Spirv } else { Rules::Vulkan };
        if let Some(problem) = complaint.as_ref().map(|_| rules.broken_by(words)).transpose()?.flatten() {
            return Err(Error::Input(problem));
        }
        let first_line =
            |complaint: String| complaint.lines().next().unwrap_or_default().replace("invalid SPIR-V: ", "");
        let warning = complaint
            .map(|complaint| format!("the application's shader breaks a rule of Vulkan: {}", first_line(complaint)));
        let interface = spvhone_job::check::job(&dispatch.job).map_err(Error::Input)?.concat().remove(0);
        Ok(Loaded { dispatch, interface, rules, warning })
    };
    read().map_err(|error| in_file(path, error))
}

/// All that the layer could check of a captured dispatch, but for device addresses, which differ in each run.
pub fn facts(job: &Job, interface: &Interface) -> Facts {
    let pipeline = &job.pipelines[0];
    let groups = job
        .commands
        .iter()
        .find_map(|command| if let Command::Dispatch { groups, .. } = command { Some(*groups) } else { None });
    let mut facts = Facts::new(&pipeline.push_constants, groups);
    facts.push.retain(|&offset, _| pipeline.push_pointers.iter().all(|&at| !(at..at + 8).contains(&offset.into())));
    let extent = |slot: [u32; 2]| {
        let binding = pipeline.bindings.iter().find(|own| [own.set, own.binding] == slot)?;
        let &Descriptor::Buffer { buffer, offset, range, dynamic_offset } = binding.descriptors.first()? else {
            return None;
        };
        Some(Extent { memory: buffer as u64, start: offset + u64::from(dynamic_offset), size: range? })
    };
    facts.add_buffers(interface, extent);
    facts
}
