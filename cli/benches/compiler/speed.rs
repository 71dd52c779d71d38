//! CPU time against spirv-opt: as one process for each shader, as one for a folder, and as a library.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use spvhone_backend::{Level, optimize};

use crate::Goals;
use crate::measure::{child_seconds, cpu_seconds, median, output, strict};
use crate::set::Set;

/// How many times as fast as spirv-opt each way is to be.
const PROCESS_GOAL: f64 = 2.5;
const FOLDER_GOAL: f64 = 25.0;
const LIBRARY_GOAL: f64 = 50.0;

/// CPU seconds over a set.
#[derive(Default)]
struct Times {
    /// One process of spirv-opt for each module, and as many on an empty module.
    theirs: f64,
    their_start: f64,
    processes: f64,
    folder: f64,
    library: f64,
    modules: usize,
    megabytes: f64,
}

/// The CPU seconds of one run that writes a new file or folder.
fn run(command: &mut Command, input: &Path) -> Result<f64> {
    let scratch = tempfile::tempdir()?;
    // `ci/env` sets this for the drivers. Searching it would slow the start of both programs.
    command.env_remove("LD_LIBRARY_PATH").arg(input).arg("-o").arg(scratch.path().join("out.spv"));
    child_seconds(|| output(command).map(drop))
}

fn spirv_opt(input: &Path) -> Result<f64> {
    run(Command::new("spirv-opt").args(["-O", "--skip-validation"]), input)
}

fn spvhone(program: &Path, input: &Path) -> Result<f64> {
    run(Command::new(program).args(["opt", "-O", "--strict"]), input)
}

/// A copy, as an installed program is. The file that a linker has just written is cached in smaller pieces, and
/// takes about a tenth longer to start.
fn install(folder: &Path) -> Result<PathBuf> {
    let built = PathBuf::from(std::env::var_os("SPVHONE").unwrap_or(env!("CARGO_BIN_EXE_spvhone").into()));
    let program = folder.join(format!("spvhone{}", std::env::consts::EXE_SUFFIX));
    std::fs::copy(built, &program)?;
    Ok(program)
}

fn time(set: &Set, program: &Path) -> Result<Times> {
    let empty = Set::of_source("#version 450\nvoid main() {}")?;
    let (mut times, mut modules, options) = (Times::default(), Vec::new(), strict(Level::Speed));
    // The ways take turns, so that other load on the machine slows all alike. Within a turn each follows itself, as
    // in a build.
    for batch in set.modules.chunks(50) {
        let mut taken = Vec::new();
        for module in batch {
            let Ok(seconds) = spirv_opt(&module.0) else {
                println!("{}: spirv-opt fails on a module, which is left out", set.name);
                continue;
            };
            times.theirs += seconds;
            times.their_start += spirv_opt(&empty.modules[0].0)?;
            taken.push(module);
        }
        times.processes += taken.iter().map(|(path, _)| spvhone(program, path)).sum::<Result<f64>>()?;
        times.library +=
            cpu_seconds(3, || Ok(taken.iter().try_for_each(|(_, words)| optimize(words, &options).map(drop))?))?;
        modules.extend(taken.iter().map(|(_, words)| words.clone()));
    }
    ensure!(!modules.is_empty(), "spirv-opt fails on every module of {}", set.name);
    (times.modules, times.megabytes) = (modules.len(), modules.iter().map(|words| 4e-6 * words.len() as f64).sum());
    let kept = Set::new(set.name.clone(), modules)?;
    times.folder = median((0..5).map(|_| spvhone(program, kept.folder.path())).collect::<Result<_>>()?);
    Ok(times)
}

/// The three ratios are goals for sets of real shaders, not for the project's own few kernels.
pub fn speed(sets: &[Set], are_real: bool, goals: &mut Goals) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let program = install(scratch.path())?;
    println!("CPU seconds at -O. The folder and the library are held against spirv-opt's work without its start-up.");
    let heads = ["spirv-opt", "processes", "ratio", "its work", "folder", "ratio", "library", "ratio"];
    println!("{:<20} {:>7} {:>6} {}", "", "modules", "MB", heads.map(|head| format!("{head:>9}")).join(" "));
    for set in sets {
        let Times { theirs, their_start, processes, folder, library, modules, megabytes } = time(set, &program)?;
        let (name, work) = (&set.name, theirs - their_start);
        let beside = |theirs: f64, ours: f64| format!("{ours:>9.3} {:>9.1}", theirs / ours);
        let columns = [beside(theirs, processes), format!("{work:>9.3}"), beside(work, folder), beside(work, library)];
        println!("{name:<20} {modules:>7} {megabytes:>6.2} {theirs:>9.3} {}", columns.join(" "));
        goals.check(processes < theirs, format!("faster processes than spirv-opt on {name}"));
        if are_real {
            goals.check(
                theirs >= PROCESS_GOAL * processes,
                format!("{PROCESS_GOAL} times as fast in processes on {name}"),
            );
            goals.check(work >= FOLDER_GOAL * folder, format!("{FOLDER_GOAL} times as fast on the folder {name}"));
            goals.check(work >= LIBRARY_GOAL * library, format!("{LIBRARY_GOAL} times as fast as a library on {name}"));
        }
    }
    Ok(())
}
