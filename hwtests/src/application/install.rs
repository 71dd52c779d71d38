//! Makes the layer known to the Vulkan loader of one command. Nothing is installed for other programs.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use spvhone_job::store;
use spvhone_layer::{NAME, Settings, cache_folder};

use crate::Error;

/// The layer's library, which `cargo install` puts beside the program.
const LIBRARY: &str = "spvhone-layer";

pub struct Layer {
    /// It holds the manifest alone.
    folder: PathBuf,
}

impl Layer {
    /// Keeps the manifest in the cache, for children that outlive the command, and where that fails in `spare`.
    pub fn install(spare: Option<&Path>) -> Result<Layer, Error> {
        if !cfg!(target_os = "linux") {
            let cause = "applications can be run only on Linux; a capture made there works on any system";
            return Err(Error::CouldNotRun(cause.into()));
        }
        let failed = |what: &str, error: std::io::Error| Error::CouldNotRun(format!("{what}: {error}"));
        let program = std::env::current_exe().and_then(|program| program.canonicalize());
        let library =
            program.map_err(|error| failed("this program's own file is not found", error))?.with_file_name(LIBRARY);
        let Some(path) = library.to_str().filter(|_| library.is_file()) else {
            let place = library.display();
            return Err(Error::CouldNotRun(format!(
                "the layer {place} is missing: keep it beside spvhone, in a UTF-8 path"
            )));
        };
        let layer = serde_json::json!({
            "name": NAME, "type": "GLOBAL", "library_path": path, "api_version": "1.4.0", "implementation_version": "1",
            "description": "Optimizes, times and captures shaders",
        });
        let manifest = serde_json::json!({ "file_format_version": "1.1.2", "layer": layer }).to_string();
        let place = |folder: PathBuf| {
            let path = folder.join("layer.json");
            let is_there = std::fs::read(&path).is_ok_and(|old| old == manifest.as_bytes());
            if is_there { Ok(()) } else { store::write_whole(&path, manifest.as_bytes()) }.map(|()| Layer { folder })
        };
        let mut hasher = DefaultHasher::new();
        path.hash(&mut hasher);
        let cached = cache_folder().map(|cache| cache.join("layers").join(format!("{:016x}", hasher.finish())));
        let cached = cached.ok_or(std::io::Error::other("there is no home folder")).and_then(place);
        let placed = cached.or_else(|error| spare.map_or(Err(error), |spare| place(spare.join("layer"))));
        placed.map_err(|error| failed("the layer's manifest cannot be written", error))
    }

    /// What switches it on with these settings, above the layers that the environment names already.
    pub fn variables(&self, settings: &Settings) -> Vec<(String, OsString)> {
        let before = |name: &str, first: OsString| {
            let others = std::env::var_os(name).filter(|others| !others.is_empty());
            (name.to_owned(), others.into_iter().fold(first, |first, others| [first, others].join(":".as_ref())))
        };
        // The loader looks at the second only without the first.
        let search = if std::env::var_os("VK_LAYER_PATH").is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
        let own = [before(search, self.folder.clone().into()), before("VK_INSTANCE_LAYERS", NAME.into())];
        own.into_iter().chain(settings.variables()).collect()
    }
}
