//! An application's dispatches with their real data, on disk. `docs/captures.md` describes the format.
//!
//! Not part of the API: it is public only for spvhone's own crates. What it stores is released all the same, and that
//! includes the way in which a [`Job`] is serialized.

mod blobs;
mod header;
mod index;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub use blobs::{BLOBS, Blobs, Contents};
pub use header::{Header, Origin};
pub use index::{INDEX, Index, Listed};

use crate::ensure::ensure;
use crate::{Job, Resource, store};

/// The version of the format. Fields may be added within a version.
pub const VERSION: u32 = 1;

/// Of a dispatch's file.
pub const ENDING: &str = "dispatch";

/// The most bytes of one dispatch: its module, inputs and outputs together.
pub const MAX_DISPATCH_BYTES: u64 = 2 << 30;

const MAX_JSON_BYTES: u64 = 64 << 20;

/// Whether a file's name is that of a dispatch.
pub fn is_dispatch(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
}

/// One dispatch, as it ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dispatch {
    /// One shader, one pipeline and one command.
    pub job: Job,
    /// What it changed, whole.
    pub outputs: BTreeMap<Resource, Vec<u8>>,
    pub origin: Origin,
}

fn contents(job: &mut Job, resource: Resource) -> &mut Vec<u8> {
    match resource {
        Resource::Buffer(index) => &mut job.buffers[index].data,
        Resource::Image(index) => &mut job.images[index].data,
    }
}

impl Dispatch {
    /// Writes its contents, and then its file of this name beside those.
    pub fn store(self, blobs: &mut Blobs, name: &str) -> Result<PathBuf, String> {
        let Dispatch { mut job, outputs, origin } = self;
        let words = std::mem::take(&mut job.shaders[0].words);
        let module = blobs.put(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        let inputs = job.resources().map(|resource| blobs.put(&std::mem::take(contents(&mut job, resource))));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let outputs = outputs.into_iter().map(|(resource, bytes)| Ok((resource, blobs.put(&bytes)?)));
        let outputs = outputs.collect::<Result<_, String>>()?;
        let path = blobs.capture().join(name);
        Header { version: VERSION, origin, module, inputs, outputs, job }.save(&path).map(|()| path)
    }

    /// Reads a file that nobody vouches for. Its module has yet to be validated.
    pub fn load(path: &Path) -> Result<Dispatch, String> {
        let Header { origin, module, inputs, outputs, mut job, .. } = Header::load(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        job.shaders[0].words = module.read(folder)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        for (resource, input) in job.resources().zip(inputs) {
            *contents(&mut job, resource) = input.read(folder)?;
        }
        let outputs = outputs.into_iter().map(|(resource, output)| Ok((resource, output.read(folder)?)));
        Ok(Dispatch { job, outputs: outputs.collect::<Result<_, String>>()?, origin })
    }
}

/// Looks at the version first, as a newer file may have any shape.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    ensure!(!path.is_symlink(), "it is a link, which may lead anywhere");
    let bytes = store::read(path, MAX_JSON_BYTES)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let damaged = |error| format!("it is damaged, or no part of a capture: {error}");
    let Versioned { version } = serde_json::from_slice(bytes).map_err(damaged)?;
    ensure!(version == VERSION, "it has version {version}, and this spvhone reads captures of version {VERSION}");
    serde_json::from_slice(bytes).map_err(damaged)
}

fn write_json(path: &Path, json: serde_json::Result<String>) -> Result<(), String> {
    let json = json.map_err(|error| error.to_string())? + "\n";
    ensure!(json.len() as u64 <= MAX_JSON_BYTES, "its description takes more than {} MiB", MAX_JSON_BYTES >> 20);
    store::write_whole(path, json.as_bytes()).map_err(|error| format!("it cannot be written: {error}"))
}
