//! How often `compare`, with no flags, reaches a verdict, and how many planted changes it catches. `ci/bench` runs this.

mod plant;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use spvhone_backend::{Options, optimize};
use spvhone_frontend::{self as frontend, SourceOptions, Validation};

/// Of both shares, in percent.
const GOAL: usize = 90;

#[derive(Parser)]
#[command(bin_name = "ci/bench verdicts")]
struct Args {
    /// Searched for .comp and .frag files
    folder: PathBuf,
    /// The changes to plant in each shader
    #[arg(long, default_value_t = 3)]
    changes: usize,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The status and the first line of the message.
fn compare(path: &Path, against: Option<&Path>) -> Result<(String, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spvhone"));
    command
        .args(["compare", "--no-timing", "--json"])
        .arg(path)
        .args(against.iter().flat_map(|other| ["--against".as_ref(), other.as_os_str()]));
    let report: serde_json::Value =
        serde_json::from_slice(&command.output()?.stdout).context("compare wrote no report")?;
    let text = |field: &str| {
        report["cases"][0][field].as_str().and_then(|text| text.lines().next()).unwrap_or_default().to_owned()
    };
    Ok((text("status"), text("message")))
}

/// Whether there is a verdict; and if so, the changes that were planted, and those that were caught.
fn measure(path: &Path, changes: usize) -> Result<[usize; 3]> {
    let (status, message) = compare(path, None)?;
    if status != "passed" {
        println!("{}: {status}: {message}", path.display());
        return Ok([usize::from(status == "failed"), 0, 0]);
    }
    let words = frontend::compile_file(path, &SourceOptions::default())?.words;
    let optimized = |words: &[u32]| optimize(words, &Options::default()).ok().map(|optimized| optimized.words);
    // A change to dead code is gone after optimizing.
    let is_live = |changed: &[u32]| {
        frontend::validate(changed, &Validation::permissive()).is_ok() && optimized(changed) != optimized(&words)
    };
    let (module, folder, mut counts) = (rspirv::dr::load_words(&words)?, tempfile::tempdir()?, [1, 0, 0]);
    for (what, changed) in plant::variants(&module).filter(|(_, changed)| is_live(changed)).take(changes) {
        let file = folder.path().join("changed.spv");
        std::fs::write(&file, bytemuck::cast_slice(&changed))?;
        let (status, _) = compare(path, Some(&file))?;
        (counts[1], counts[2]) = (counts[1] + 1, counts[2] + usize::from(status == "failed"));
        if status != "failed" {
            println!("{}: {what} was missed: {status}", path.display());
        }
    }
    Ok(counts)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = walkdir::WalkDir::new(&args.folder).sort_by_file_name().into_iter().map(|entry| Ok(entry?.into_path()));
    let mut shaders = files.collect::<Result<Vec<_>>>()?;
    shaders.retain(|path| path.extension().is_some_and(|ending| ending == "comp" || ending == "frag"));
    let counts = shaders.par_iter().map(|path| measure(path, args.changes)).collect::<Result<Vec<_>>>()?;
    let [judged, planted, caught] = [0, 1, 2].map(|part| counts.iter().map(|own| own[part]).sum::<usize>());
    let shares = [(judged, shaders.len()), (caught, planted)].map(|(part, whole)| 100 * part / whole.max(1));
    println!(
        "a verdict on {judged} of {} shaders ({}%); {caught} of {planted} changes caught ({}%)",
        shaders.len(),
        shares[0],
        shares[1]
    );
    ensure!(shares.iter().all(|&share| share >= GOAL), "the goal of {GOAL}% is missed");
    Ok(())
}
