//! The file that records what a search chose.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use spvhone_backend::{Options, TargetKind};

use crate::Error;

/// The version of the format. Fields may be added within a version.
const VERSION: u64 = 1;

const MAX_BYTES: u64 = 1 << 20;

/// The decisions that won on a device: a target, and the thresholds that differ from the target's own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The cost model.
    pub target: TargetKind,
    /// Each changed threshold.
    pub thresholds: BTreeMap<String, u32>,
    /// The device and driver that it was measured on. Only for the reader.
    pub device: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    #[serde(default)]
    device: String,
    target: String,
    thresholds: BTreeMap<String, u32>,
}

impl Tuning {
    /// Reads a file that [`Self::json`] gave.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut text = String::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_string(&mut text));
        let tuning = read.map_err(|error| error.to_string()).and_then(|_| Self::parse(&text));
        tuning.map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let foreign = |error: serde_json::Error| format!("not a file of spvhone tune: {error}");
        let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(foreign)?;
        if let Some(version) = json["version"].as_u64().filter(|&version| version != VERSION) {
            return Err(format!("it has version {version}, and a shader's tuning has {VERSION}; tune again"));
        }
        let Stored { device, target, thresholds, .. } = serde_json::from_value(json).map_err(foreign)?;
        let target = target.parse().map_err(|_| format!("there is no target \"{target}\"; tune again"))?;
        let exists = |name: &str| spvhone_backend::knobs().iter().any(|knob| knob.name == name);
        if let Some(name) = thresholds.keys().find(|name| !exists(name)) {
            return Err(format!("there is no threshold \"{name}\"; tune again"));
        }
        Ok(Self { target, thresholds, device })
    }

    /// The file's text.
    pub fn json(&self) -> String {
        let target = self.target.to_string();
        let stored =
            Stored { version: VERSION, device: self.device.clone(), target, thresholds: self.thresholds.clone() };
        serde_json::to_string_pretty(&stored).expect("it has only string keys") + "\n"
    }

    /// Sets the target and the thresholds.
    pub fn apply(&self, options: &mut Options) {
        (options.target, options.tuning) = (self.target, self.thresholds.clone().into_iter().collect());
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn every_target_and_threshold_is_read_back_also_as_windows_saves_it() {
        let thresholds = spvhone_backend::knobs().iter().map(|knob| (knob.name.to_owned(), 7));
        for target in
            [TargetKind::Generic, TargetKind::Cpu, TargetKind::Amd, TargetKind::Nvidia, TargetKind::SwiftShader]
        {
            let tuning = Tuning { target, thresholds: thresholds.clone().collect(), device: "a \"GPU\"".into() };
            assert_eq!(Tuning::parse(&format!("\u{feff}{}", tuning.json().replace('\n', "\r\n"))), Ok(tuning));
        }
    }

    #[rstest]
    #[case("", "not a file of spvhone tune")]
    #[case(r#"{"version": 1, "target": "cpu"}"#, "missing field `thresholds`")]
    #[case(r#"{"version": 3, "other": []}"#, "it has version 3")]
    #[case(r#"{"version": 1, "target": "abacus", "thresholds": {}}"#, "no target \"abacus\"")]
    #[case(r#"{"version": 1, "target": "cpu", "thresholds": {"luck": 7}}"#, "no threshold \"luck\"")]
    #[case(r#"{"version": 1, "target": "cpu", "thresholds": {"luck": -1}}"#, "expected u32")]
    fn refuses(#[case] text: &str, #[case] cause: &str) {
        let message = Tuning::parse(text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
