//! Writes a comparison's data to files.

use std::path::Path;

use spvhone_job::{Job, Resource};

use crate::inputs::npy;
use crate::picture::png_of;
use crate::{Blame, Error, Workload};

/// The initial contents of every buffer and image, under `input`.
pub(crate) fn inputs(folder: &Path, workload: &Workload) -> Result<(), Error> {
    let job = &workload.job;
    let mut filled = job.resources().filter(|&resource| !job.data(resource).is_empty());
    filled.try_for_each(|resource| contents(&folder.join("input"), workload, resource, job.data(resource)))
}

/// One side's modules and outputs, under its label.
pub(crate) fn side(
    folder: &Path,
    label: &str,
    workload: &Workload,
    job: &Job,
    outputs: &[Vec<u8>],
) -> Result<(), Error> {
    let folder = folder.join(file_name(label));
    for shader in &job.shaders {
        write(&folder, &shader.name, "spv", bytemuck::cast_slice(&shader.words))?;
    }
    workload.written().zip(outputs).try_for_each(|((resource, _), data)| contents(&folder, workload, resource, data))
}

pub(crate) fn blame(folder: &Path, blame: &Blame) -> Result<(), Error> {
    write(folder, "before", "ir", blame.ir_before.as_bytes())?;
    write(folder, "after", "ir", blame.ir_after.as_bytes())
}

/// The bytes; the numbers too if they have one type; and a picture of an image.
fn contents(folder: &Path, workload: &Workload, resource: Resource, data: &[u8]) -> Result<(), Error> {
    let name = workload.job.name(resource);
    let layout = &workload.layouts[&resource];
    write(folder, name, "bin", data)?;
    npy::encode(layout, data).iter().try_for_each(|bytes| write(folder, name, "npy", bytes))?;
    png_of(layout, data).iter().try_for_each(|bytes| write(folder, name, "png", bytes))
}

/// Names come from shaders and scripts, and must not lead out of the folder.
fn file_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
    if name.starts_with('.') { format!("_{name}") } else { name }
}

fn write(folder: &Path, name: &str, extension: &str, bytes: &[u8]) -> Result<(), Error> {
    let path = folder.join(format!("{}.{extension}", file_name(name)));
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, bytes));
    written.map_err(|error| Error::Input(format!("cannot write {}: {error}", path.display())))
}
