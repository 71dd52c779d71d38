//! Sums of device time, and of frames, on their way to the journal.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::courier::Courier;
use crate::journal::{self, Event, SETTINGS, Span, Time};
use crate::sync::lock;
use crate::vulkan::Gpu;

/// A process that is killed loses at most about this much of its record.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// The most calls of one device that a trace holds.
const MAX_SPANS: usize = 1 << 20;

/// Frames in which pipelines are still compiled and swap chains fill up.
const WARM_UP_FRAMES: u64 = 5;

pub struct Tally {
    gpu: Arc<Gpu>,
    times: FxHashMap<[u64; 2], Time>,
    events: Vec<Event>,
    /// The pipelines that have run.
    seen: FxHashSet<u64>,
    queues: FxHashMap<vk::Queue, u32>,
    spans: usize,
    flushed: Option<Instant>,
}

impl Tally {
    pub fn new(gpu: &Arc<Gpu>) -> Tally {
        let (times, events, seen, queues) = Default::default();
        Tally { gpu: gpu.clone(), times, events, seen, queues, spans: 0, flushed: None }
    }

    /// The courier's submission must have ended.
    pub unsafe fn add(&mut self, queue: vk::Queue, courier: &Courier) {
        static QUEUES: AtomicU32 = AtomicU32::new(0);
        let queue = *self.queues.entry(queue).or_insert_with(|| QUEUES.fetch_add(1, Ordering::Relaxed));
        let mask = u64::MAX >> (64 - self.gpu.families[courier.family as usize].timestamp_valid_bits);
        let (calls, mut spans) = (courier.logs.iter().flat_map(|log| &log.calls), Vec::new());
        for (call, pair) in calls.zip(courier.results.bytes().as_chunks::<16>().0) {
            let ([start, end], pipeline): ([u64; 2], _) = (bytemuck::pod_read_unaligned(pair), call.program.key);
            // Work that overlaps may end out of order.
            let ticks = Some(end.wrapping_sub(start) & mask).filter(|&ticks| ticks <= mask / 2).unwrap_or(0);
            let (length, is_first) = (ticks as f64 * self.gpu.period, self.seen.insert(pipeline));
            let (seconds, first_calls) = (length * 1e-9, u64::from(is_first));
            let time = Time { calls: 1, seconds, first_calls, first_seconds: seconds * first_calls as f64 };
            self.times.entry([pipeline, call.work]).or_default().add(&time);
            self.events.extend(is_first.then(|| Event::Pipeline(pipeline, call.program.describe())));
            if SETTINGS.trace && self.spans < MAX_SPANS {
                let start = ((start & mask) as f64 * self.gpu.period) as u64;
                spans.push(Span { pipeline, process: std::process::id(), queue, start, length: length as u64 });
                self.spans += 1;
            }
        }
        if self.spans == MAX_SPANS {
            journal::note(format!("the trace ends after {MAX_SPANS} calls"));
        }
        self.events.extend((!spans.is_empty()).then_some(Event::Spans(spans)));
    }

    pub fn flush_if_due(&mut self) {
        if !self.times.is_empty() && self.flushed.is_none_or(|last| last.elapsed() > FLUSH_EVERY) {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        journal::write(self.events.drain(..).chain(self.times.drain().map(|(work, time)| Event::Time(work, time))));
        self.flushed = Some(Instant::now());
    }
}

struct Frames {
    count: u64,
    last: Option<Instant>,
    /// What the journal has not heard: all frames, those after the warm-up, and the time of those.
    untold: (u64, u64, Duration),
}

static FRAMES: Mutex<Frames> = Mutex::new(Frames { count: 0, last: None, untold: (0, 0, Duration::ZERO) });

/// Returns how many this process has presented.
pub fn count_frame() -> u64 {
    let (mut frames, now) = (lock(&FRAMES), Instant::now());
    (frames.count, frames.untold.0) = (frames.count + 1, frames.untold.0 + 1);
    if let Some(last) = frames.last.replace(now).filter(|_| frames.count > WARM_UP_FRAMES) {
        frames.untold = (frames.untold.0, frames.untold.1 + 1, frames.untold.2 + (now - last));
    }
    let (count, is_due) = (frames.count, frames.untold.2 > FLUSH_EVERY);
    drop(frames);
    if is_due {
        flush_frames();
    }
    count
}

pub fn flush_frames() {
    let (all, steady, time) = std::mem::take(&mut lock(&FRAMES).untold);
    journal::write((all > 0).then_some(Event::Frames(all, steady, time.as_secs_f64())));
}
