//! The lines of a journal.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// A device was created, with this name and driver.
    Device(String),
    /// A module with one entry point and one set of constants, by its id.
    Shader(String, Option<Unchanged>),
    /// What the user should know.
    Note(String),
    /// What a pipeline's key stands for.
    Pipeline(u64, Pipeline),
    /// More time of one kind of work: the pipeline's key, and when capturing a key for its constants and groups.
    Time([u64; 2], Time),
    Spans(Vec<Span>),
    /// More frames, and how many of them, with how many seconds, came after the warm-up.
    Frames(u64, u64, f64),
    /// A dispatch of this work is stored under this file name.
    Captured([u64; 2], String),
    /// A dispatch of this work could not be stored.
    Missed([u64; 2], String),
}

/// Why a shader was left as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unchanged {
    pub reason: String,
    /// Whether nobody asked for that.
    pub is_failure: bool,
}

/// Pipelines with the same shaders and constants count as one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pipeline {
    pub name: String,
    /// `compute`, `graphics` or `ray tracing`.
    pub kind: String,
    /// The id of each stage.
    pub shaders: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Time {
    pub calls: u64,
    pub seconds: f64,
    /// The part of those that was a pipeline's first call on a device.
    pub first_calls: u64,
    pub first_seconds: f64,
}

impl Time {
    #[must_use]
    pub fn and(self, other: Time) -> Time {
        Time {
            calls: self.calls + other.calls,
            seconds: self.seconds + other.seconds,
            first_calls: self.first_calls + other.first_calls,
            first_seconds: self.first_seconds + other.first_seconds,
        }
    }

    pub fn add(&mut self, other: &Time) {
        *self = self.and(*other);
    }

    /// The seconds of a call. Some drivers compile during the first, so that counts only if there is no other.
    pub fn per_call(&self) -> f64 {
        match self.calls - self.first_calls {
            0 => self.seconds / self.calls.max(1) as f64,
            later => (self.seconds - self.first_seconds).max(0.0) / later as f64,
        }
    }

    /// The seconds of all calls at that pace.
    pub fn steady(&self) -> f64 {
        self.per_call() * self.calls as f64
    }
}

/// One call, in nanoseconds of its device's clock.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Span {
    pub pipeline: u64,
    pub process: u32,
    /// Numbered through all devices of the process.
    pub queue: u32,
    pub start: u64,
    pub length: u64,
}
