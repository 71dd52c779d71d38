//! The sum of the journals of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::{Event, Pipeline, Span, Time, Unchanged};

/// The most shaders that the summary names for one reason.
const LISTED: usize = 3;

#[derive(Debug, Default)]
pub struct Record {
    pub devices: BTreeSet<String>,
    pub shaders: BTreeMap<String, Option<Unchanged>>,
    pub notes: BTreeSet<String>,
    pub pipelines: BTreeMap<u64, Pipeline>,
    pub times: BTreeMap<[u64; 2], Time>,
    pub spans: Vec<Span>,
    pub frames: u64,
    /// The frames after the warm-up, and their seconds.
    steady_frames: (u64, f64),
    pub captured: BTreeMap<[u64; 2], Vec<String>>,
    pub missed: BTreeMap<[u64; 2], String>,
}

impl Record {
    /// Reads every journal in a folder.
    pub fn read(folder: &Path) -> std::io::Result<Record> {
        let mut record = Record::default();
        for entry in folder.read_dir()? {
            for line in BufReader::new(std::fs::File::open(entry?.path())?).split(b'\n') {
                record.add(serde_json::from_slice(&line?).unwrap_or_else(|_| {
                    Event::Note(
                        "a process could not write all of its report: it was killed, or the disk is full".into(),
                    )
                }));
            }
        }
        Ok(record)
    }

    pub(super) fn add(&mut self, event: Event) {
        match event {
            Event::Device(name) => _ = self.devices.insert(name),
            Event::Shader(id, unchanged) => {
                let known = self.shaders.entry(id).or_default();
                *known = known.take().or(unchanged);
            }
            Event::Note(note) => _ = self.notes.insert(note),
            Event::Pipeline(key, pipeline) => _ = self.pipelines.insert(key, pipeline),
            Event::Time(work, time) => self.times.entry(work).or_default().add(&time),
            Event::Spans(spans) => self.spans.extend(spans),
            Event::Frames(all, steady, seconds) => {
                self.frames += all;
                self.steady_frames = (self.steady_frames.0 + steady, self.steady_frames.1 + seconds);
            }
            Event::Captured(work, file) => self.captured.entry(work).or_default().push(file),
            Event::Missed(work, reason) => _ = self.missed.entry(work).or_insert(reason),
        }
    }

    /// The time of each pipeline.
    pub fn pipeline_times(&self) -> BTreeMap<u64, Time> {
        let mut times = BTreeMap::<u64, Time>::new();
        self.times.iter().for_each(|([pipeline, _], time)| times.entry(*pipeline).or_default().add(time));
        times
    }

    /// What a key stands for. A process may have been killed before it said.
    pub fn pipeline(&self, key: u64) -> Pipeline {
        self.pipelines
            .get(&key)
            .cloned()
            .unwrap_or_else(|| Pipeline { name: format!("{key:016x}"), ..Pipeline::default() })
    }

    pub fn fps(&self) -> Option<f64> {
        let (frames, seconds) = self.steady_frames;
        (seconds > 0.0).then(|| frames as f64 / seconds)
    }

    /// Whether a shader stayed as it is although nobody asked for that.
    pub fn has_failure(&self) -> bool {
        self.shaders.values().flatten().any(|unchanged| unchanged.is_failure)
    }

    /// The line that ends `spvhone exec`.
    pub fn summary(&self) -> String {
        let mut reasons = BTreeMap::<&str, Vec<&str>>::new();
        for (id, unchanged) in &self.shaders {
            unchanged.iter().for_each(|unchanged| reasons.entry(&unchanged.reason).or_default().push(id));
        }
        let unchanged: usize = reasons.values().map(Vec::len).sum();
        let line = format!("spvhone: {} shaders optimized, {unchanged} unchanged", self.shaders.len() - unchanged);
        let describe = |(reason, ids): (&&str, &Vec<&str>)| {
            let more = if ids.len() > LISTED { ", ..." } else { "" };
            format!("{} {} [{}{more}]", ids.len(), reason.replace('\n', " "), ids[..ids.len().min(LISTED)].join(", "))
        };
        let reasons: Vec<_> = reasons.iter().map(describe).collect();
        if reasons.is_empty() { line } else { format!("{line}: {}", reasons.join("; ")) }
    }
}
