//! How the candidates did, as text, as JSON and as a web page.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::report::{Escaped, page_start};

#[derive(Debug, Serialize)]
pub struct Ranking {
    pub version: u32,
    pub shader: String,
    pub device: String,
    pub names: Vec<String>,
    /// The confirmed ones, then those that were timed briefly, then the rejected; each with the fastest first.
    pub entries: Vec<Entry>,
    /// How many combinations the budget did not reach.
    pub untried: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// One for each name.
    pub values: Vec<String>,
    pub groups: Option<[u32; 3]>,
    /// Over the original, which is not optimized.
    pub speedup: Option<f64>,
    /// The 95% interval, if it was timed again.
    pub interval: Option<[f64; 2]>,
    pub rejected: Option<String>,
}

impl Entry {
    pub(super) fn new(values: &[String], groups: Option<[u32; 3]>) -> Self {
        Entry { values: values.to_vec(), groups, speedup: None, interval: None, rejected: None }
    }

    fn outcome(&self) -> String {
        match (self.speedup, self.interval, &self.rejected) {
            (Some(speedup), Some([low, high]), _) => format!("{speedup:.2}x ({low:.2} to {high:.2})"),
            (Some(speedup), ..) => format!("{speedup:.2}x, timed briefly"),
            (.., cause) => format!(
                "rejected: {}",
                cause.iter().flat_map(|cause| cause.lines().take(2)).collect::<Vec<_>>().join(" ")
            ),
        }
    }

    fn cells(&self) -> Vec<String> {
        let groups = self.groups.map(|[x, y, z]| format!("{x},{y},{z}")).unwrap_or_default();
        self.values.iter().cloned().chain([groups, self.outcome()]).collect()
    }
}

impl Ranking {
    fn head(&self) -> Vec<String> {
        self.names.iter().cloned().chain(["groups", "against the original"].map(String::from)).collect()
    }

    fn rest(&self) -> Option<String> {
        (self.untried > 0).then(|| format!("the budget was spent with {} combinations not tried", self.untried))
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are strings") + "\n"
    }

    pub fn html(&self) -> String {
        let mut page = page_start(&format!("spvhone tune: {}", self.shader));
        self.write_html(&mut page).expect("a string takes any text");
        page
    }

    /// Each row has a bar for its speedup, and a line at 1.
    fn write_html(&self, page: &mut String) -> fmt::Result {
        writeln!(
            page,
            "<h1>{}</h1><p class=note>{}</p><div class=scroll><table><tr>",
            Escaped(&self.shader),
            Escaped(&self.device)
        )?;
        self.head().iter().try_for_each(|name| write!(page, "<th>{}", Escaped(name)))?;
        let most = self.entries.iter().filter_map(|entry| entry.speedup).fold(1.0, f64::max);
        for entry in &self.entries {
            write!(page, "\n<tr{}>", if entry.rejected.is_some() { " class=skipped" } else { "" })?;
            entry.cells().iter().try_for_each(|cell| write!(page, "<td>{}", Escaped(cell)))?;
            if let Some(speedup) = entry.speedup {
                let ([bar, one], side) =
                    ([speedup, 1.0].map(|ratio| (300.0 * ratio / most).round()), usize::from(entry.interval.is_some()));
                write!(page, "<td><svg class=side{side} width=302 height=16><rect y=2 width={bar} height=12 />")?;
                write!(page, "<line x1={one} x2={one} y2=16 /></svg>")?;
            }
        }
        writeln!(page, "</table></div><p>{}</p></html>", self.rest().unwrap_or_default())
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows: Vec<_> = [self.head()].into_iter().chain(self.entries.iter().map(Entry::cells)).collect();
        let widths: Vec<_> =
            (0..=self.names.len()).map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0)).collect();
        writeln!(f, "{} on {}", self.shader, self.device)?;
        for row in &rows {
            row.iter().zip(widths.iter().chain(&[0])).try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
            writeln!(f)?;
        }
        self.rest().iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}
