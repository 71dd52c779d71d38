//! One self-contained web page, without scripts.

use std::fmt::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Case, Escaped, Report, Status, figure};
use crate::picture::Picture;
use crate::{Comparison, Speedup};

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">"#;

/// The colours that `style.css` has for sides.
const COLORS: usize = 4;

/// What every page starts with.
pub(crate) fn page_start(title: &str) -> String {
    format!("{HEAD}\n<title>{}</title>\n<style>{}</style>\n", Escaped(title), include_str!("style.css"))
}

impl Report {
    /// The report as a web page.
    pub fn html(&self) -> String {
        let mut page = page_start(&format!("spvhone {}: {}", self.command, self.tally()));
        self.write_html(&mut page).expect("a string takes any text");
        page
    }

    fn write_html(&self, page: &mut String) -> fmt::Result {
        let (command, tally) = (Escaped(&self.command), self.tally());
        writeln!(page, "<h1>spvhone {command}</h1><p>{tally}</p>")?;
        if !self.command_line.is_empty() {
            writeln!(page, "<pre>{}</pre>", Escaped(&self.command_line))?;
        }
        if self.not_run > 0 {
            writeln!(page, "<p class=failed>Interrupted: {} did not run.</p>", self.not_run)?;
        }
        for device in &self.devices {
            writeln!(page, "<h2>{}</h2><p class=note>{}</p>", Escaped(&device.name), Escaped(&device.driver))?;
            let cases: Vec<_> = self.cases.iter().enumerate().filter(|(_, case)| case.device == device.index).collect();
            overview(page, &cases)?;
            self.means(device).iter().try_for_each(|mean| writeln!(page, "<p>{}</p>", Escaped(mean)))?;
            for (number, case) in cases {
                case.comparison.iter().try_for_each(|comparison| details(page, number, case, comparison))?;
            }
        }
        writeln!(page, "</html>")
    }
}

fn class(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        _ if status.is_failure() => "failed",
        _ => "skipped",
    }
}

/// Each with its side's colour and label.
fn speedups(case: &Case) -> impl Iterator<Item = (usize, &str, Speedup)> {
    let timings = case.comparison.iter().flat_map(Comparison::timings).enumerate();
    timings.filter_map(|(index, (label, timing))| Some((index % COLORS, label, timing.speedup?)))
}

/// A row for each case. All intervals are drawn on one logarithmic axis, with a line at 1.
fn overview(page: &mut String, cases: &[(usize, &Case)]) -> fmt::Result {
    let ratios = || cases.iter().flat_map(|(_, case)| speedups(case)).map(|(.., speedup)| speedup.ratio.ln());
    let (least, most) = (ratios().fold(0.0, f64::min) - 0.25, ratios().fold(0.0, f64::max) + 0.25);
    let x = |ratio: f64| (200.0 * (ratio.ln() - least) / (most - least)).clamp(0.0, 200.0).round();
    writeln!(page, "<div class=scroll><table><tr><th>File<th>Verdict<th colspan=2>Result")?;
    for &(number, case) in cases {
        let (name, status) = (Escaped(&case.name), case.status);
        match case.comparison {
            Some(_) => write!(page, "<tr><td><a href=\"#case{number}\">{name}</a>")?,
            None => write!(page, "<tr><td>{name}")?,
        }
        write!(page, "<td class={}>{status}", class(status))?;
        if status != Status::Passed || speedups(case).next().is_none() {
            let coverage = case.check.iter().flat_map(|checked| &checked.coverage).map(ToString::to_string);
            write!(page, "<td colspan=2>")?;
            case.message
                .lines()
                .map(String::from)
                .chain(coverage)
                .try_for_each(|line| writeln!(page, "<p>{}</p>", Escaped(line)))?;
            continue;
        }
        write!(page, "<td width=200>")?;
        for (color, _, Speedup { ratio, low, high }) in speedups(case) {
            let (one, low, width, ratio) = (x(1.0), x(low), x(high) - x(low), x(ratio));
            write!(page, "<svg width=200 height=22 class=side{color} aria-hidden=true>")?;
            write!(page, r#"<line x1="{one}" x2="{one}" y2="22"/><circle cx="{ratio}" cy="11" r="3"/>"#)?;
            write!(page, r#"<rect x="{low}" y="10" width="{width}" height="2"/></svg>"#)?;
        }
        write!(page, "<td>")?;
        for (color, label, speedup) in speedups(case) {
            writeln!(page, "<div><span class=side{color}>{}</span> {speedup}</div>", Escaped(label))?;
        }
    }
    writeln!(page, "</table></div>")
}

fn details(page: &mut String, number: usize, case: &Case, comparison: &Comparison) -> fmt::Result {
    let (name, status) = (Escaped(&case.name), case.status);
    writeln!(page, "<section id=case{number}><h3>{name} <span class={}>{status}</span></h3>", class(status))?;
    for side in &comparison.sides {
        writeln!(page, "<p><b>{}</b>: {}</p>", Escaped(&side.label), Escaped(&side.verdict))?;
        side.details().iter().try_for_each(|line| writeln!(page, "<p>{}</p>", Escaped(line)))?;
        if let Some(guilty) = &side.blame {
            let (before, after) = (Escaped(&guilty.blame.ir_before), Escaped(&guilty.blame.ir_after));
            writeln!(page, "<p>{}</p><details><summary>The IR before and after it</summary>", Escaped(guilty))?;
            writeln!(page, "<div class=row><pre>{before}</pre><pre>{after}</pre></div></details>")?;
        }
    }
    comparison.coverage.iter().try_for_each(|coverage| writeln!(page, "<p class=note>{}</p>", Escaped(coverage)))?;
    for warning in comparison.warnings.iter().chain(&comparison.validation_messages) {
        writeln!(page, "<p class=skipped>{}</p>", Escaped(warning))?;
    }
    if !comparison.inputs.is_empty() {
        let inputs = Escaped(comparison.inputs.join("\n"));
        writeln!(page, "<details><summary>Inputs</summary><pre>{inputs}</pre></details>")?;
    }
    table(page, &comparison.timing_table())?;
    plot(page, comparison)?;
    table(page, &comparison.pass_table())?;
    // The first image, and those of a side at fault that differ, are in view. The others are folded away.
    let all = comparison.sides.iter().flat_map(|side| side.pictures.iter().map(move |picture| (side, picture)));
    let (shown, folded): (Vec<_>, Vec<_>) = all
        .enumerate()
        .partition(|(index, (side, picture))| *index == 0 || (side.verdict.is_fault() && picture.largest != 0.0));
    shown.iter().try_for_each(|(_, (side, picture))| pictures(page, &side.label, picture))?;
    if !folded.is_empty() {
        writeln!(page, "<details><summary>More images</summary>")?;
        folded.iter().try_for_each(|(_, (side, picture))| pictures(page, &side.label, picture))?;
        writeln!(page, "</details>")?;
    }
    writeln!(page, "</section>")
}

fn table(page: &mut String, rows: &[impl AsRef<[String]>]) -> fmt::Result {
    write!(page, "<div class=scroll><table>")?;
    for (index, row) in rows.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        write!(page, "<tr>")?;
        row.as_ref().iter().try_for_each(|cell| write!(page, "<{tag}>{}", Escaped(cell)))?;
    }
    writeln!(page, "</table></div>")
}

/// Every frame's time from zero up, with a line for each side and process.
fn plot(page: &mut String, comparison: &Comparison) -> fmt::Result {
    let (Some(original), Some(method)) = (&comparison.original, comparison.method()) else { return Ok(()) };
    let top = 1.1 * comparison.timings().map(|(_, timing)| timing.p99_ms).fold(0.0, f64::max);
    let y = |ms: f64| 150.0 - 140.0 * (ms / top).min(1.0);
    write!(page, r#"<figure><svg viewBox="0 0 760 160" width=760 role=img aria-label="Frame times">"#)?;
    for ms in [0.0, top / 2.0, top] {
        let (y, label) = (y(ms), if ms == 0.0 { "0".into() } else { figure(ms) });
        write!(page, r#"<line x1="64" x2="760" y1="{y}" y2="{y}"/>"#)?;
        write!(page, r#"<text x="58" y="{y}" dy="4" text-anchor="end">{label} ms</text>"#)?;
    }
    let width = 696.0 / original.frames_ms.len() as f64;
    let mut legend = String::new();
    for (index, (label, timing)) in comparison.timings().enumerate() {
        write!(legend, "<b class=side{}>{}</b> ", index % COLORS, Escaped(label))?;
        for (process, frames) in timing.frames_ms.iter().enumerate() {
            write!(page, "<polyline class=side{} points=\"", index % COLORS)?;
            for (frame, &ms) in frames.iter().enumerate() {
                let along = process as f64 + 0.92 * frame as f64 / (frames.len() - 1).max(1) as f64;
                write!(page, "{:.1},{:.1} ", 68.0 + width * along, y(ms))?;
            }
            write!(page, "\"/>")?;
        }
    }
    writeln!(page, "</svg><figcaption>{legend}&middot; frame times, process by process: {method}</figcaption></figure>")
}

fn pictures(page: &mut String, label: &str, picture: &Picture) -> fmt::Result {
    let (name, [width, height]) = (&picture.name, picture.size);
    let difference = match picture.largest {
        0.0 => "difference: none".to_owned(),
        largest => format!("difference: black is none, yellow is {largest:.1e}"),
    };
    write!(page, "<div class=row>")?;
    for (file, caption) in
        picture.files.iter().zip([format!("{name} ({width}x{height}), original"), label.into(), difference])
    {
        let (data, caption) = (BASE64_STANDARD.encode(file), Escaped(caption));
        write!(page, r#"<figure><img src="data:image/png;base64,{data}" alt="{caption}">"#)?;
        write!(page, "<figcaption>{caption}</figcaption></figure>")?;
    }
    writeln!(page, "</div>")
}
