//! Where the device's time went, as a table and as a timeline.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;
use spvhone_layer::journal::{Pipeline, Record};

use super::{Run, VERSION};

#[derive(Debug, Serialize)]
pub struct Profile {
    version: u32,
    spvhone: &'static str,
    command: &'static str,
    pub application: String,
    pub devices: Vec<String>,
    /// The sum of all calls.
    pub device_ms: f64,
    pub wall_ms: f64,
    pub frames: u64,
    pub fps: Option<f64>,
    /// The most time first.
    pub pipelines: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub pipeline: Pipeline,
    /// From 0 to 1.
    pub share: f64,
    pub calls: u64,
    pub total_ms: f64,
    /// Without the first, in which some drivers compile, unless there is no other.
    pub ms_per_call: f64,
    pub first_call_ms: f64,
}

impl Profile {
    pub fn new(application: String, run: &Run) -> Profile {
        let (record, times) = (&run.record, run.record.pipeline_times());
        let total = times.values().fold(0.0, |sum, time| sum + time.seconds);
        let rows = times.iter().map(|(&key, time)| Row {
            pipeline: record.pipeline(key),
            share: time.seconds / total.max(f64::MIN_POSITIVE),
            calls: time.calls,
            total_ms: 1e3 * time.seconds,
            ms_per_call: 1e3 * time.per_call(),
            first_call_ms: 1e3 * time.first_seconds / time.first_calls.max(1) as f64,
        });
        let mut pipelines: Vec<_> = rows.collect();
        pipelines.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
        Profile {
            version: VERSION,
            spvhone: env!("CARGO_PKG_VERSION"),
            command: "profile",
            application,
            devices: record.devices.iter().cloned().collect(),
            device_ms: 1e3 * total,
            wall_ms: 1e3 * run.wall.as_secs_f64(),
            frames: record.frames,
            fps: record.fps(),
            pipelines,
        }
    }
}

/// The Trace Event format, with a track for each queue. Each process starts at zero, as their clocks may differ.
pub fn trace(record: &Record) -> String {
    let mut starts = BTreeMap::new();
    for span in &record.spans {
        starts.entry(span.process).and_modify(|start| *start = span.start.min(*start)).or_insert(span.start);
    }
    let queues: BTreeSet<_> = record.spans.iter().map(|span| (span.process, span.queue)).collect();
    let names = queues.into_iter().map(|(process, queue)| {
        json!({ "ph": "M", "name": "thread_name", "pid": process, "tid": queue + 1, "args": { "name": format!("queue {queue}") } })
    });
    let calls = record.spans.iter().map(|span| {
        let Pipeline { name, kind, .. } = record.pipeline(span.pipeline);
        let (start, length) = ((span.start - starts[&span.process]) as f64 / 1e3, span.length as f64 / 1e3);
        json!({ "ph": "X", "name": name, "cat": kind, "pid": span.process, "tid": span.queue + 1, "ts": start, "dur": length })
    });
    let events: Vec<_> = names.chain(calls).map(|event| event.to_string()).collect();
    format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
}
