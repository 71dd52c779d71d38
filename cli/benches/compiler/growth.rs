//! Time and memory on generated shaders: at ten times the size, and for many sets of spec constants.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use spvhone_backend::{Level, Shader, optimize};
use spvhone_frontend as frontend;

use crate::Goals;
use crate::measure::{cpu_seconds, instructions, median, output, peak_megabytes, strict, write};
use crate::shapes::{SCALING, UBER};

/// How often each shape is run at both sizes.
const PAIRS: usize = 21;

/// In a process of its own: prints a module's CPU seconds, the peak of memory, what optimizing added to it, and the
/// instructions before and after.
pub fn probe(warming: &Path, path: &Path) -> Result<()> {
    let (words, options) = (frontend::compile_file(path, &Default::default())?.words, strict(Level::Speed));
    let (idle, mut after) = (peak_megabytes()?, 0);
    // Loading the optimizer's code and making its tables belong to neither size.
    optimize(&frontend::compile_file(warming, &Default::default())?.words, &options)?;
    // Only the first run: in later ones, a small module finds its memory mapped and a large one does not.
    let seconds = cpu_seconds(1, || Ok(optimize(&words, &options).map(|result| after = instructions(&result.words))?))?;
    let peak = peak_megabytes()?;
    println!("{}", serde_json::json!([seconds, peak, peak - idle, instructions(&words), after]));
    Ok(())
}

pub fn scaling(goals: &mut Goals) -> Result<()> {
    println!(
        "CPU time and memory at -O, and their growth from a tenth of the size. Memory's is of what optimizing adds."
    );
    println!(
        "{:<18} {:>6} {:>12} {:>9} {:>9} {:>7} {:>8} {:>7}",
        "", "size", "instructions", "after", "ms", "growth", "peak MB", "growth"
    );
    let folder = tempfile::tempdir()?;
    for shape in SCALING {
        let paths = ["small.spv", "large.spv", "tiny.spv"].map(|name| folder.path().join(name));
        write(&paths[0], &shape.words(shape.size / 10)?)?;
        write(&paths[1], &shape.words(shape.size)?)?;
        write(&paths[2], &shape.words(10)?)?;
        let probe = |path: &Path| -> Result<[f64; 5]> {
            let figures = output(Command::new(std::env::current_exe()?).arg("probe").arg(&paths[2]).arg(path));
            Ok(serde_json::from_slice(&figures.context(shape.name)?)?)
        };
        // Other load comes and goes, and slows two runs in a row alike.
        let pairs: Vec<_> = (0..PAIRS).map(|_| Ok([probe(&paths[0])?, probe(&paths[1])?])).collect::<Result<_>>()?;
        let growth = |index: usize| median(pairs.iter().map(|[small, large]| large[index] / small[index]).collect());
        let [seconds, peak, _, before, after] =
            std::array::from_fn(|index| median(pairs.iter().map(|[_, large]| large[index]).collect()));
        let (name, time, memory) = (shape.name, growth(0), growth(2));
        println!(
            "{name:<18} {:>6} {before:>12} {after:>9} {:>9.1} {time:>7.1} {peak:>8.1} {memory:>7.1}",
            shape.size,
            seconds * 1e3
        );
        goals.check(time < 12.0 && memory < 12.0, format!("growth of under 12 times on {name}"));
        goals.check(
            peak < 100.0 * (before / 200_000.0).max(1.0),
            format!("under 100 MB for 200,000 instructions of {name}"),
        );
    }
    Ok(())
}

pub fn specialization(goals: &mut Goals) -> Result<()> {
    let words = UBER.words(UBER.size)?;
    let parsing = cpu_seconds(5, || Ok(Shader::parse(&words).map(drop)?))?;
    let (shader, megabytes) = (Shader::parse(&words)?, 4e-6 * words.len() as f64);
    println!(
        "{megabytes:.2} MB with {} features, parsed once in {:.1} ms. Medians of 20 variants:",
        UBER.size,
        parsing * 1e3
    );
    for enabled in [4, 16, 64] {
        let (mut times, mut sizes) = (Vec::new(), Vec::new());
        for variant in 0..20 {
            let mut options = strict(Level::Speed);
            let is_on = |feature| (feature * 37 + variant * 11) % UBER.size < enabled;
            let switches = (0..UBER.size).map(|feature| (1 + feature, is_on(feature).to_string()));
            options.spec_constants = switches.chain([(0, (2 + variant % 7).to_string())]).collect();
            times.push(cpu_seconds(3, || Ok(shader.optimize(&options).map(drop)?))? * 1e3);
            sizes.push(instructions(&shader.optimize(&options)?.words) as f64);
        }
        let time = median(times);
        println!(
            "{enabled:>4} features on: {time:>6.2} ms of CPU time, {} of {} instructions",
            median(sizes),
            instructions(&words)
        );
        if enabled == 16 {
            goals.check(time < 5.0, "under 5 ms for a variant with 16 features".into());
        }
    }
    Ok(())
}

/// Writes each generated shader, at both sizes, as a source and as a binary.
pub fn dump(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for shape in SCALING.iter().chain([&UBER]) {
        for size in [shape.size / 10, shape.size] {
            let path = folder.join(format!("{}-{size}", shape.name));
            std::fs::write(path.with_extension("comp"), shape.source(size))?;
            write(&path.with_extension("spv"), &shape.words(size)?)?;
        }
    }
    Ok(())
}
