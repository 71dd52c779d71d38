//! Runs many jobs: sharding, progress and Ctrl-C.

use std::path::{Path, PathBuf};
use std::time::Duration;

use spvhone_hwtests::{Setup, isolate};

use crate::exit::Failure;
use crate::flags::seconds;
use crate::{console, files, worker};

/// What every command with many jobs takes.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Suites")]
pub struct SuiteFlags {
    /// Fail a job whose driver takes longer over one step, such as compiling or one run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Run only every Nth job, starting with the Ith
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
    numbers.filter(|(i, n)| (1..=*n).contains(i)).ok_or_else(|| "expected I/N with I from 1 to N, such as 2/4".into())
}

impl SuiteFlags {
    /// [`worker::setup`] with the timeout.
    pub fn setup(&self, device: Option<String>) -> Result<Setup, Failure> {
        worker::setup(device, self.timeout)
    }

    /// This shard's items.
    pub fn select<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let (index, count) = self.shard.unwrap_or((1, 1));
        items.into_iter().skip(index - 1).step_by(count).collect()
    }
}

/// Does the work for each item under a progress bar, and gives each result to `show`. After Ctrl-C, returns the
/// results so far, without the one that it cut short.
pub fn each<T, R>(
    items: &[T],
    label: impl Fn(&T) -> String,
    mut work: impl FnMut(&T) -> R,
    mut show: impl FnMut(&T, &R),
) -> Vec<R> {
    let bar = console::progress(items.len());
    bar.enable_steady_tick(Duration::from_secs(1));
    let mut results = Vec::new();
    for item in items {
        bar.set_message(label(item));
        let result = work(item);
        if isolate::interrupted() {
            break;
        }
        bar.suspend(|| show(item, &result));
        bar.inc(1);
        results.push(result);
    }
    bar.finish_and_clear();
    results
}

/// Where the JSON goes, and the inputs. `--json out.json` reaches us as `--json` and a path.
pub fn json_and_paths<'a>(json: Option<&'a Path>, paths: &'a [PathBuf]) -> (Option<&'a Path>, Vec<&'a Path>) {
    let mut paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
    let named = paths.iter().position(|path| files::has_extension(path, "json"));
    match (json, named) {
        (Some(json), Some(index)) if json == Path::new("-") => (Some(paths.remove(index)), paths),
        (json, _) => (json, paths),
    }
}
