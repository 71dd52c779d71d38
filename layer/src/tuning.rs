//! An application's tuning file: for each hot pipeline, how to optimize it, and its variants with their facts.
//!
//! Every module is made anew from the application's own, so a file that does not fit can cost speed, but no result.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use spvhone_backend::{Options, TargetKind};
use spvhone_job::store;

use crate::facts::Facts;

/// Version 1 is the tuning of one shader. A new kind of fact needs a new version, as no reader may pass over one.
pub const VERSION: u64 = 2;

const MAX_BYTES: u64 = 1 << 20;

/// The most variants of one pipeline. Each is compiled when that is made, and looked at in each of its dispatches.
pub const MAX_VARIANTS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tunings {
    pub version: u64,
    /// For the reader.
    #[serde(default)]
    pub application: String,
    /// The name of the device that it was measured on.
    pub device: String,
    pub target: String,
    pub pipelines: Vec<Pipeline>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// For the reader.
    #[serde(default)]
    pub name: String,
    /// As [`module_id`] gives it.
    pub module: String,
    pub entry: String,
    /// The bits of its spec constants, by id.
    pub constants: BTreeMap<u32, u64>,
    /// Where no variant applies. Without any, the application's own module is fastest.
    pub thresholds: Option<Thresholds>,
    /// The first whose facts hold is used.
    pub variants: Vec<Variant>,
}

pub type Thresholds = BTreeMap<String, u32>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub facts: Facts,
    pub thresholds: Thresholds,
}

pub fn module_id(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_128(bytes) as u64)
}

impl Variant {
    /// Adds its thresholds and its facts.
    pub fn apply(&self, options: &mut Options) {
        options.tuning.splice(..0, self.thresholds.clone());
        self.facts.apply(options);
    }
}

impl Pipeline {
    /// What runs where no variant applies, unless that is the application's own module.
    pub fn general(&self) -> Option<Variant> {
        self.thresholds.clone().map(|thresholds| Variant { thresholds, ..Variant::default() })
    }
}

impl Tunings {
    /// `None` for a file that does not have this version, which may be a shader's tuning.
    pub fn load(path: &Path) -> Result<Option<Self>, String> {
        let bytes = store::read(path, MAX_BYTES)?;
        Self::parse(&String::from_utf8_lossy(&bytes))
    }

    fn parse(text: &str) -> Result<Option<Self>, String> {
        let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        if json["version"] != VERSION {
            return Ok(None);
        }
        let tunings: Self =
            serde_json::from_value(json).map_err(|error| format!("not a file of spvhone tune: {error}"))?;
        tunings
            .target
            .parse::<TargetKind>()
            .map_err(|_| format!("there is no target \"{}\"; tune again", tunings.target))?;
        for pipeline in &tunings.pipelines {
            let all = pipeline.variants.iter().map(|variant| &variant.thresholds).chain(&pipeline.thresholds);
            let exists = |name: &str| spvhone_backend::knobs().iter().any(|knob| knob.name == name);
            if let Some(name) = all.flat_map(BTreeMap::keys).find(|name| !exists(name)) {
                return Err(format!("there is no threshold \"{name}\"; tune again"));
            }
            if pipeline.variants.len() > MAX_VARIANTS {
                return Err(format!("a pipeline may have at most {MAX_VARIANTS} variants"));
            }
        }
        Ok(Some(tunings))
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are strings and numbers") + "\n"
    }

    pub fn target(&self) -> TargetKind {
        self.target.parse().unwrap_or_default()
    }

    /// `device` is a name, which its driver's may follow after a comma.
    pub fn is_for(&self, device: &str) -> bool {
        device.strip_prefix(&self.device).is_some_and(|rest| rest.is_empty() || rest.starts_with(", "))
    }

    /// The entry with most of these constants, and no other value of any.
    pub fn find(&self, module: &str, entry: &str, constants: &BTreeMap<u32, u64>) -> Option<&Pipeline> {
        let fits = |own: &&Pipeline| {
            own.module == module
                && own.entry == entry
                && own.constants.iter().all(|(id, bits)| constants.get(id) == Some(bits))
        };
        self.pipelines.iter().filter(fits).max_by_key(|own| own.constants.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"{"version": 2, "device": "GPU 1", "target": "cpu", "pipelines": [{"module": "ab", "entry": "main",
        "constants": {"3": 7}, "thresholds": null, "variants": [{"facts": {"push": {"4": 258}}, "thresholds": {"registers": 9}}]}]}"#;

    #[test]
    fn a_file_fits_only_its_device_its_constants_and_its_facts() {
        let tunings = Tunings::parse(&format!("\u{feff}{}", FILE.replace('\n', "\r\n"))).unwrap().unwrap();
        assert_eq!(Tunings::parse(&tunings.json()), Ok(Some(tunings.clone())));
        assert_eq!(["GPU 1", "GPU 1, driver 5", "GPU 10"].map(|name| tunings.is_for(name)), [true, true, false]);
        let find = |constants: &[(u32, u64)]| tunings.find("ab", "main", &constants.iter().copied().collect());
        assert!(find(&[]).is_none() && find(&[(3, 8)]).is_none());
        let variant = &find(&[(1, 1), (3, 7)]).unwrap().variants[0];
        assert_eq!(
            [&[9, 9, 9, 9, 2, 1, 0, 0][..], &[0, 0, 0, 0, 2, 1, 0], &[0; 8]]
                .map(|push| variant.facts.hold_in(&Facts::new(push, None))),
            [true, false, false]
        );
    }

    #[test]
    fn an_unknown_fact_or_threshold_is_refused() {
        for (old, new, cause) in
            [(r#""push""#, r#""luck": 1, "push""#, "unknown field"), ("registers", "luck", "no threshold")]
        {
            assert!(Tunings::parse(&FILE.replace(old, new)).unwrap_err().contains(cause));
        }
        assert_eq!(Tunings::parse(r#"{"version": 1}"#), Ok(None));
    }
}
