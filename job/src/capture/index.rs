//! What a finished capture holds, and what it lacks.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{VERSION, read_json, write_json};

/// Its file in a capture.
pub const INDEX: &str = "capture.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Index {
    version: u32,
    /// The application's file name.
    pub application: String,
    pub devices: Vec<String>,
    /// The device's time for all dispatches, and for the draws and rays beside them.
    pub compute_seconds: f64,
    pub other_seconds: f64,
    /// The share of the former that the recorded dispatches stand for, from 0 to 1.
    pub coverage: f64,
    pub dispatches: Vec<Listed>,
    /// Those that were wanted, and could not be recorded.
    pub missed: Vec<Listed>,
}

/// Dispatches of one pipeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    /// The pipeline's.
    pub name: String,
    pub calls: u64,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Why there is no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Index {
    /// With nothing in it.
    pub fn new(application: String, devices: Vec<String>) -> Index {
        let (compute_seconds, other_seconds, coverage, dispatches, missed) = Default::default();
        Index { version: VERSION, application, devices, compute_seconds, other_seconds, coverage, dispatches, missed }
    }

    pub fn load(capture: &Path) -> Result<Index, String> {
        read_json(&capture.join(INDEX))
    }

    pub fn save(&self, capture: &Path) -> Result<(), String> {
        write_json(&capture.join(INDEX), serde_json::to_string_pretty(self))
    }
}
