//! Records an application's dispatches, and keeps those that matter.
//!
//! What matters is known only at the end, so the layer stores a sample or two of everything. Each file is of use as
//! soon as it appears.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use spvhone_job::capture::{BLOBS, ENDING, Header, INDEX, Index, Listed, is_dispatch};
use spvhone_job::store;
use spvhone_layer::journal::{Record, Time};
use spvhone_layer::{Mode, Settings};

use super::{Application, Run};
use crate::Error;
use crate::source::capture::is_capture;

/// How many times the limit a process may write, as much of what comes first is dropped at the end.
const SLACK: u64 = 4;

/// Room for the index: for itself, and for each entry.
const INDEX_BYTES: [u64; 2] = [2048, 400];

pub struct CaptureOptions {
    /// The share of the time to cover, from 0 to 1.
    pub coverage: f64,
    pub max_size: Option<u64>,
    pub frames: Option<u64>,
}

pub struct Captured {
    pub run: Run,
    /// With the bytes of all files. `None` if the application failed before its first dispatch: the folder is as it was.
    pub index: Result<Option<(Index, u64)>, Error>,
}

/// Takes the place of a capture that is in the folder, once the application has ended.
pub fn capture(application: &mut Application, folder: &Path, options: &CaptureOptions) -> Result<Captured, Error> {
    if !is_capture(folder) && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Input(format!("cannot write {}: it holds files, and is no capture", folder.display())));
    }
    if folder.join(BLOBS).is_symlink() {
        return Err(Error::Input(format!("cannot write {}: its {BLOBS} is a link", folder.display())));
    }
    let (capture, capture_size) = (Some(folder.into()), options.max_size.map(|size| size.saturating_mul(SLACK)));
    let settings =
        Settings { mode: Mode::Capture, capture, capture_size, frames: options.frames, ..Settings::default() };
    let run = application.run(&settings)?;
    let is_in_vain = run.code != 0 && run.record.times.is_empty() && run.record.captured.is_empty();
    let index = (!is_in_vain).then(|| finish(application.name(), folder, &run.record, options)).transpose();
    let index =
        index.map_err(|cause| Error::CouldNotRun(format!("the capture {} is not finished: {cause}", folder.display())));
    Ok(Captured { run, index })
}

/// Dispatches with one pipeline, one set of push constants and one group count.
struct Work {
    name: String,
    time: Time,
    /// The last first, as the first often runs on empty buffers.
    samples: Vec<(PathBuf, Header)>,
    /// Why there are none, if so.
    reason: String,
}

fn is_compute(record: &Record, [pipeline, _]: &[u64; 2]) -> bool {
    record.pipelines.get(pipeline).is_some_and(|pipeline| pipeline.kind == "compute")
}

/// The most time first.
fn works(folder: &Path, record: &Record) -> Vec<Work> {
    let mut keys: Vec<_> = record.times.keys().copied().filter(|key| is_compute(record, key)).collect();
    keys.extend(record.captured.keys().filter(|key| !record.times.contains_key(*key)));
    let mut works = Vec::from_iter(keys.into_iter().map(|key| {
        let mut reason =
            record.missed.get(&key).cloned().unwrap_or("the application ended before it was stored".into());
        let files = record.captured.get(&key).into_iter().flatten().rev().map(|file| folder.join(file));
        let load = |path: PathBuf| Some(path.clone()).zip(Header::load(&path).map_err(|cause| reason = cause).ok());
        let mut samples: Vec<_> = files.filter_map(load).collect();
        samples.dedup_by(|a, b| a.1.has_inputs_of(&b.1));
        let time = record.times.get(&key).copied().unwrap_or_default();
        samples.truncate(time.calls.clamp(1, 2) as usize);
        Work { name: record.pipeline(key[0]).name, time, samples, reason }
    }));
    works.sort_by(|a, b| b.time.steady().total_cmp(&a.time.steady()));
    works
}

/// The files that are to stay.
struct Budget<'a> {
    folder: &'a Path,
    chunks: HashSet<String>,
    room: u64,
}

impl Budget<'_> {
    fn take(&mut self, (path, header): &(PathBuf, Header)) -> bool {
        let chunks = header.contents().flat_map(|contents| &contents.chunks);
        let new: HashSet<_> = chunks.filter(|chunk| !self.chunks.contains(*chunk)).cloned().collect();
        let files = new.iter().map(|chunk| self.folder.join(BLOBS).join(chunk)).chain([path.clone()]);
        let size: u64 = files.map(|file| file.metadata().map_or(0, |file| file.len())).sum();
        let Some(room) = self.room.checked_sub(size + INDEX_BYTES[1]) else { return false };
        self.room = room;
        self.chunks.extend(new);
        true
    }
}

fn finish(
    application: String,
    folder: &Path,
    record: &Record,
    options: &CaptureOptions,
) -> Result<(Index, u64), String> {
    let (works, mut index) = (works(folder, record), Index::new(application, record.devices.iter().cloned().collect()));
    let others = record.times.iter().filter(|(key, _)| !is_compute(record, key));
    index.compute_seconds = works.iter().fold(0.0, |sum, work| sum + work.time.steady());
    index.other_seconds = others.fold(0.0, |sum, (_, time)| sum + time.steady());

    let reserved = INDEX_BYTES[0] + INDEX_BYTES[1] * record.pipelines.len() as u64;
    let room = options.max_size.unwrap_or(u64::MAX).saturating_sub(reserved);
    let (mut budget, mut kept, mut covered) = (Budget { folder, chunks: HashSet::new(), room }, Vec::new(), 0.0);
    let mut missed = BTreeMap::<_, Time>::new();
    for work in works {
        if options.coverage < 1.0 && covered > options.coverage * index.compute_seconds {
            break;
        }
        match work.samples.first().map(|sample| budget.take(sample)) {
            Some(true) => covered += kept.push_mut(work).time.steady(),
            Some(false) => {
                missed.entry((work.name, "it does not fit in --max-size".into())).or_default().add(&work.time)
            }
            None => missed.entry((work.name, work.reason)).or_default().add(&work.time),
        }
    }
    for Work { samples, .. } in &mut kept {
        samples.truncate(1 + usize::from(samples.get(1).is_some_and(|second| budget.take(second))));
    }
    index.coverage = if kept.is_empty() { 0.0 } else { (covered / index.compute_seconds).min(1.0) };
    let listed = |((name, reason), time): (_, Time)| Listed {
        name,
        calls: time.calls,
        seconds: time.steady(),
        file: None,
        reason: Some(reason),
    };
    index.missed = missed.into_iter().map(listed).collect();
    index.missed.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));

    // Files go before others are written, as the disk may be full.
    let files: HashSet<_> = kept.iter().flat_map(|work| &work.samples).map(|(path, _)| path.clone()).collect();
    remove(folder, |path, name| {
        name == INDEX || store::is_unfinished(name) || is_dispatch(path) && !files.contains(path)
    });
    remove(&folder.join(BLOBS), |_, name| store::is_named_by_hash(name) && !budget.chunks.contains(name));
    let digits = files.len().to_string().len().max(2);
    for Work { name, time, samples, .. } in kept {
        let (count, stem) = (samples.len() as u64, file_stem(&name));
        for (place, (path, mut header)) in (0..).zip(samples) {
            let calls = (time.calls + place) / count;
            (header.origin.calls, header.origin.seconds) = (calls, time.per_call() * calls as f64);
            let file = format!("{:0digits$}-{stem}.{ENDING}", index.dispatches.len() + 1);
            header.save(&folder.join(&file)).map_err(|cause| format!("{file}: {cause}"))?;
            _ = std::fs::remove_file(path);
            let (name, seconds) = (name.clone(), header.origin.seconds);
            index.dispatches.push(Listed { name, calls, seconds, file: Some(file), reason: None });
        }
    }
    index.save(folder).map_err(|cause| format!("{INDEX}: {cause}"))?;
    let entries =
        [folder, &folder.join(BLOBS)].into_iter().flat_map(Path::read_dir).flatten().flatten().collect::<Vec<_>>();
    Ok((
        index,
        entries.iter().flat_map(|entry| entry.metadata()).filter(|file| file.is_file()).map(|file| file.len()).sum(),
    ))
}

fn file_stem(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(48).collect()
}

fn remove(folder: &Path, is_unwanted: impl Fn(&Path, &str) -> bool) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if is_unwanted(&entry.path(), &entry.file_name().to_string_lossy()) {
            _ = std::fs::remove_file(entry.path());
        }
    }
}
