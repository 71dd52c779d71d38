//! Clocks, memory and counts. Memory is read from Linux's /proc.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use spvhone_backend::{Level, Options};

pub fn strict(level: Level) -> Options {
    let mut options = Options::default();
    (options.level, options.strict) = (level, true);
    options
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of the CPU seconds that this process takes over some work.
pub fn cpu_seconds(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let run = |_| {
        let start = ProcessTime::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    (0..runs).map(run).collect::<Result<_>>().map(median)
}

/// The CPU seconds of the processes that some work runs.
#[cfg(unix)]
pub fn child_seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let so_far = || {
        getrusage(UsageWho::RUSAGE_CHILDREN)
            .map(|usage| (usage.user_time() + usage.system_time()).num_microseconds() as f64 * 1e-6)
    };
    let start = so_far()?;
    work()?;
    Ok(so_far()? - start)
}

/// Elsewhere the wall clock stands in.
#[cfg(not(unix))]
pub fn child_seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = std::time::Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

/// The most memory that this process has had resident, in MB.
pub fn peak_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024e-6)
}

/// What a program that must succeed writes to standard output.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

pub fn write(path: &Path, words: &[u32]) -> Result<()> {
    Ok(std::fs::write(path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?)
}

/// All instructions of a module, declarations included.
pub fn instructions(words: &[u32]) -> usize {
    let next = |&at: &usize| Some(at + (*words.get(at)? >> 16).max(1) as usize);
    std::iter::successors(Some(5), next).count() - 1
}
