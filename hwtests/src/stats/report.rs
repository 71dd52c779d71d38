//! Totals over shaders, and the limits that make them a check.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use spvhone_job::DeviceInfo;

use super::{Entry, Problem};
use crate::Error;

const VERSION: u32 = 1;

/// What is shown of an AMD driver's statistics. Of other drivers', all are.
const SHOWN: [&str; 8] =
    ["SGPRs", "VGPRs", "Spilled SGPRs", "Spilled VGPRs", "Scratch Size", "Code Size", "Max Waves", "Instructions"];

/// The statistics of a set of shaders on one device. As JSON, it is the baseline of a later run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// The device's name.
    pub device: String,
    /// The driver's name and version.
    pub driver: String,
    /// What the optimized shaders are measured against.
    pub before: String,
    /// Each entry point.
    #[serde(rename = "shaders")]
    pub entries: Vec<Entry>,
}

/// One statistic of a shader, or its total over several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The other side's value.
    pub before: f64,
    /// The optimized side's value.
    pub after: f64,
}

impl Change {
    /// The growth in per cent; infinite from zero.
    pub fn percent(self) -> f64 {
        if self.after == self.before { 0.0 } else { 100.0 * (self.after - self.before) / self.before }
    }

    /// By how many per cent the statistic got worse; negative if it got better. Only waves are better when more.
    pub fn harm(self, statistic: &str) -> f64 {
        if statistic == "Max Waves" { -self.percent() } else { self.percent() }
    }
}

impl Entry {
    /// One statistic, if both sides have it.
    pub fn change(&self, statistic: &str) -> Option<Change> {
        Some(Change { before: *self.before.as_ref()?.get(statistic)?, after: *self.after.as_ref()?.get(statistic)? })
    }

    /// Whether it was compared, and any of the driver's statistics differs.
    pub fn is_affected(&self) -> bool {
        self.problem.is_none() && self.before != self.after
    }
}

impl Report {
    /// A report of the present version.
    pub fn new(device: &DeviceInfo, before: String, entries: Vec<Entry>) -> Self {
        Self { version: VERSION, device: device.name.clone(), driver: device.driver.clone(), before, entries }
    }

    /// Reads a report that was written as JSON.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let unreadable = |error| Error::Input(format!("not the output of `spvhone stats --json`: {error}"));
        let value: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(unreadable)?;
        match value["version"].as_u64() {
            Some(version) if version != u64::from(VERSION) => {
                Err(Error::Input(format!("it is of version {version}, and this program reads version {VERSION}")))
            }
            _ => serde_json::from_value(value).map_err(unreadable),
        }
    }

    fn all_statistics(&self) -> BTreeSet<&str> {
        self.entries.iter().flat_map(|entry| entry.after.iter().flatten()).map(|(name, _)| name.as_str()).collect()
    }

    /// The statistics to show, in order.
    pub fn statistics(&self) -> Vec<&str> {
        let all = self.all_statistics();
        if all.contains("VGPRs") {
            SHOWN.into_iter().filter(|name| all.contains(name)).collect()
        } else {
            Vec::from_iter(all)
        }
    }

    /// A statistic's sum over the shaders that were compared, or over the affected ones.
    pub fn total(&self, statistic: &str, affected_only: bool) -> Change {
        let entries = self.entries.iter().filter(|entry| !affected_only || entry.is_affected());
        entries.filter_map(|entry| entry.change(statistic)).fold(Change::default(), |sum, one| Change {
            before: sum.before + one.before,
            after: sum.after + one.after,
        })
    }

    /// Each way in which the report breaks a gate. Fails if the gate names no statistic of this driver.
    pub fn breaches(&self, gate: &Gate) -> Result<Vec<String>, Error> {
        if gate.name == "errors" {
            let failed = self.entries.iter().filter(|entry| matches!(entry.problem, Some(Problem::BeforeFailed(_))));
            return Ok(failed.map(|entry| format!("{} could not be compiled", entry.name)).collect());
        }
        let all = self.all_statistics();
        let is_meant = |name: &String| *name == gate.name || (gate.name == "spills" && name.contains("spill"));
        let meant: Vec<_> = all.iter().copied().filter(|name| is_meant(&flag_name(name))).collect();
        if meant.is_empty() && !all.is_empty() {
            let names: Vec<_> = all.iter().map(|name| flag_name(name)).collect();
            return Err(Error::Input(format!(
                "--fail-on: there is no \"{}\"; choose from errors, spills, {}",
                gate.name,
                names.join(", ")
            )));
        }
        let mut breaches = Vec::new();
        for statistic in meant {
            let changes: Vec<_> = if gate.total {
                vec![("the total", self.total(statistic, false))]
            } else {
                self.entries.iter().filter_map(|entry| Some((entry.name.as_str(), entry.change(statistic)?))).collect()
            };
            let worse = changes.into_iter().filter(|(_, change)| change.harm(statistic) > gate.percent);
            breaches.extend(
                worse.map(|(name, Change { before, after })| format!("{statistic} of {name}: {before} -> {after}")),
            );
        }
        Ok(breaches)
    }
}

fn flag_name(statistic: &str) -> String {
    statistic.trim().to_lowercase().replace([' ', '_'], "-")
}

/// A limit on how much worse a statistic may get, written `[total-]NAME[=PERCENT]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    name: String,
    total: bool,
    percent: f64,
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, limit) = text.split_once('=').unwrap_or((text, "0"));
        let percent = limit
            .trim()
            .trim_end_matches('%')
            .parse()
            .ok()
            .filter(|percent: &f64| percent.is_finite() && *percent >= 0.0);
        let percent = percent.ok_or_else(|| format!("\"{limit}\" is no percentage"))?;
        let name = flag_name(name);
        Ok(Self { total: name.starts_with("total-"), name: name.trim_start_matches("total-").into(), percent })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn report() -> Report {
        let side =
            |vgprs, waves, spilled| serde_json::json!({ "VGPRs": vgprs, "Max Waves": waves, "Spilled VGPRs": spilled });
        let json = serde_json::json!({ "version": 1, "device": "", "driver": "", "before": "", "shaders": [
            { "name": "hurt", "before": side(40, 6, 0), "after": side(44, 5, 2) },
            { "name": "helped", "before": side(64, 4, 0), "after": side(24, 10, 0) },
            { "name": "same", "before": side(8, 10, 0), "after": side(8, 10, 0) },
            { "name": "broken", "after": side(100, 1, 9), "problem": { "kind": "before_failed", "reason": "" } },
        ]});
        Report::from_json(&json.to_string()).unwrap()
    }

    #[test]
    fn totals_take_only_shaders_with_both_sides() {
        assert_eq!(report().total("VGPRs", false), Change { before: 112.0, after: 76.0 });
        assert_eq!(report().total("VGPRs", true), Change { before: 104.0, after: 68.0 });
    }

    #[rstest]
    #[case("vgprs", &["VGPRs of hurt: 40 -> 44"])]
    #[case("VGPRs=10%", &[])]
    #[case("total-vgprs", &[])]
    #[case("max-waves", &["Max Waves of hurt: 6 -> 5"])]
    #[case("spills=1000", &["Spilled VGPRs of hurt: 0 -> 2"])]
    #[case("total-spills", &["Spilled VGPRs of the total: 0 -> 2"])]
    #[case("errors", &["broken could not be compiled"])]
    fn gates_find_what_got_worse(#[case] gate: &str, #[case] expected: &[&str]) {
        assert_eq!(report().breaches(&gate.parse().unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_misspelt_gate_and_a_newer_baseline_are_errors() {
        assert!(report().breaches(&"vgpr".parse().unwrap()).unwrap_err().to_string().contains("max-waves"));
        assert!(Report::from_json(r#"{"version": 2}"#).unwrap_err().to_string().contains("version 2"));
    }
}
