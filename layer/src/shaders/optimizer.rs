//! Decides what the driver gets for a stage: the user's own module, an optimized one, or the original.

use std::path::Path;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashSet;
use spvhone_backend::TargetKind;
use spvhone_job::store;
use xxhash_rust::xxh3::xxh3_128;

use super::Stage;
use super::cache::Cache;
use crate::journal::{self, Event, SETTINGS, Unchanged};
use crate::sync::lock;
use crate::tuning::{self, Tunings, Variant};
use crate::vulkan::Gpu;

const DEFAULT_CACHE_SIZE: u64 = 1 << 30;

static CACHE: LazyLock<Option<Cache>> = LazyLock::new(|| {
    let folder = SETTINGS.cache.clone().or_else(|| Some(crate::settings::cache_folder()?.join("shaders")))?;
    let limit = SETTINGS.cache_size.unwrap_or(DEFAULT_CACHE_SIZE);
    (limit > 0).then(|| Cache::new(folder, limit))
});

/// All that decides a result, beside the stage and the target.
static RECIPE: LazyLock<String> =
    LazyLock::new(|| format!("{} {:?} {:?}", env!("CARGO_PKG_VERSION"), build(), SETTINGS.options));

static TUNINGS: LazyLock<Option<Tunings>> = LazyLock::new(|| {
    let path = SETTINGS.tuning.as_ref().filter(|_| SETTINGS.mode.optimizes())?;
    let loaded = Tunings::load(path)
        .and_then(|loaded| loaded.ok_or_else(|| "it is no application's tuning of this version".into()));
    loaded.map_err(|cause| journal::note(format!("{} is ignored: {cause}", path.display()))).ok()
});

/// Whether dispatches must be looked at.
pub fn has_variants() -> bool {
    TUNINGS.iter().flat_map(|tunings| &tunings.pipelines).any(|pipeline| !pipeline.variants.is_empty())
}

/// Whether the buffers that they bind must be, too.
pub fn needs_buffers() -> bool {
    let pipelines = TUNINGS.iter().flat_map(|tunings| &tunings.pipelines);
    pipelines.flat_map(|pipeline| &pipeline.variants).any(|variant| variant.facts.are_of_buffers())
}

/// What the tuning says of a stage on this device, with its target.
fn tuned(stage: &Stage, gpu: &Gpu) -> Option<(&'static tuning::Pipeline, TargetKind)> {
    let tunings = TUNINGS.as_ref()?;
    if !tunings.is_for(&gpu.name) {
        journal::note(format!("the tuning is for {}, and is ignored on {}", tunings.device, gpu.name));
        return None;
    }
    Some((tunings.find(&stage.module.id(), &stage.entry, &stage.values())?, tunings.target()))
}

/// The layer is loaded only on Linux.
#[cfg(not(unix))]
fn build() -> Option<(u64, std::time::SystemTime)> {
    None
}

/// Tells two builds of one version apart.
#[cfg(unix)]
fn build() -> Option<(u64, std::time::SystemTime)> {
    // SAFETY: all zeros are a valid `Dl_info`, and `dladdr` leaves a name in it or null.
    let path = unsafe {
        let mut found = std::mem::zeroed::<libc::Dl_info>();
        libc::dladdr(build as *const _, &mut found);
        crate::vulkan::raw::text(found.dli_fname)
    };
    let file = std::fs::metadata(path).ok()?;
    Some((file.len(), file.modified().ok()?))
}

/// Counts a shader, once.
fn count(id: String, unchanged: Option<Unchanged>) {
    static COUNTED: LazyLock<Mutex<FxHashSet<(String, bool)>>> = LazyLock::new(Mutex::default);
    if lock(&COUNTED).insert((id.clone(), unchanged.is_some())) {
        journal::write([Event::Shader(id, unchanged)]);
    }
}

/// Counts a shader that the layer cannot change.
pub fn leave(id: String, reason: impl Into<String>) {
    count(id, Some(Unchanged { reason: reason.into(), is_failure: true }));
}

fn is_left_out(stage: &Stage) -> bool {
    let (id, name) = (stage.id(), || stage.name().to_lowercase());
    let is_named = |patterns: &[String]| {
        patterns.iter().any(|pattern| id.starts_with(pattern) || name().contains(pattern) && !is_id(pattern))
    };
    is_named(&SETTINGS.skip) || !(SETTINGS.only.is_empty() || is_named(&SETTINGS.only))
}

/// Each variant of a stage with its words. The user's own module has none.
pub fn variants(stage: &Stage, gpu: &Gpu) -> Vec<(&'static Variant, Vec<u32>)> {
    let Some((tuned, target)) = tuned(stage, gpu).filter(|_| SETTINGS.replace.is_none() && !is_left_out(stage)) else {
        return Vec::new();
    };
    let make = |(number, variant): (usize, &'static Variant)| {
        let words = optimize(stage, gpu, target, variant)
            .map_err(|cause| journal::note(format!("a variant of {} is {cause}", stage.id())))
            .ok()?;
        dump(&format!("{}.variant{number}.spv", stage.id()), &words);
        Some((variant, words))
    };
    (1..).zip(&tuned.variants).filter_map(make).collect()
}

/// The words to use in place of the stage's own, if any.
pub fn substitute(stage: &Stage, gpu: &Gpu) -> Option<Vec<u32>> {
    let id = stage.id();
    dump(&format!("{}.before.spv", stage.module.id()), &stage.module.words);
    let untuned = (Some(Variant::default()), SETTINGS.target.unwrap_or(gpu.target));
    let (general, target) = tuned(stage, gpu).map_or(untuned, |(tuned, target)| (tuned.general(), target));
    let Some(general) =
        general.or(SETTINGS.replace.as_ref().map(|_| Variant::default())).filter(|_| !is_left_out(stage))
    else {
        let reason =
            if is_left_out(stage) { "left out by --only or --skip" } else { "fastest by the tuning as they are" };
        count(id, Some(Unchanged { reason: reason.into(), is_failure: false }));
        return None;
    };
    let optimized = optimize(stage, gpu, target, &general);
    optimized.iter().for_each(|words| dump(&format!("{id}.after.spv"), words));
    match edited(stage, optimized.as_deref().ok()).map_or(optimized, Ok) {
        Ok(words) => {
            count(id, None);
            Some(words)
        }
        Err(reason) => {
            leave(id, reason);
            None
        }
    }
}

/// A shader without a name goes by its id, which a pattern must start. Few words are spelled in hex digits alone.
fn is_id(pattern: &str) -> bool {
    pattern.bytes().all(|byte| byte.is_ascii_hexdigit()) && pattern.bytes().any(|byte| byte.is_ascii_digit())
}

fn optimize(stage: &Stage, gpu: &Gpu, target: TargetKind, variant: &Variant) -> Result<Vec<u32>, String> {
    let key = xxh3_128(format!("{} {target} {variant:?} {:?} {:x}", *RECIPE, gpu.abilities, stage.hash).as_bytes());
    if let Some(words) = CACHE.as_ref().and_then(|cache| cache.get(key, journal::note)) {
        return Ok(words);
    }
    let mut options = SETTINGS.options.clone();
    variant.apply(&mut options);
    gpu.abilities.apply(&mut options);
    (options.target, options.strict, options.freeze_spec_constants) = (target, true, true);
    (options.entry_point, options.spec_bytes) = (Some(stage.entry.clone()), stage.constants.clone());
    let words =
        spvhone_backend::optimize(&stage.module.words, &options).map_err(|error| format!("not taken ({error})"))?.words;
    if let Some(Err(problem)) = CACHE.as_ref().map(|cache| cache.put(key, &words)) {
        journal::note(problem);
    }
    Ok(words)
}

fn dump(name: &str, words: &[u32]) {
    let Some(folder) = &SETTINGS.dump else { return };
    let path = folder.join(name);
    // The user may be editing the dump in place.
    if !(SETTINGS.replace.as_ref() == Some(folder) && path.exists())
        && let Err(error) = store::write_whole(&path, bytemuck::cast_slice(words))
    {
        journal::note(format!("cannot write to {}: {error}", folder.display()));
    }
}

/// The first of the user's files for this stage that differs from what a dump would hold.
fn edited(stage: &Stage, optimized: Option<&[u32]>) -> Option<Vec<u32>> {
    let (folder, module, id) = (SETTINGS.replace.as_ref()?, stage.module.id(), stage.id());
    let files = [
        (format!("{id}.spv"), None),
        (format!("{module}.spv"), None),
        (format!("{module}.before.spv"), Some(&stage.module.words[..])),
        (format!("{id}.after.spv"), optimized),
    ];
    files.into_iter().find_map(|(name, unedited)| {
        let path = folder.join(name);
        let words = read_module(&path, &stage.entry)
            .map_err(|cause| journal::note(format!("{} is not used: {cause}", path.display())));
        let words = words.ok()?.filter(|words| Some(&words[..]) != unedited)?;
        journal::note(format!("{} is used in place of its shader", path.display()));
        Some(words)
    })
}

/// A driver may crash on what is no module, so the optimizer's reader sees it first.
fn read_module(path: &Path, entry: &str) -> Result<Option<Vec<u32>>, String> {
    if !path.exists() {
        return Ok(None);
    }
    let words = spvhone_backend::frontend::read_binary(path).map_err(|error| error.to_string())?;
    spvhone_backend::Shader::parse(&words).map_err(|error| error.to_string())?;
    spvhone_job::reflect::reflect(&words, Some(entry), &Default::default()).map_err(|error| error.to_string())?;
    Ok(Some(words))
}
