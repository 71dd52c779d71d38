//! The compiler's own benchmarks: speed, size, scaling and specialization. `ci/bench-compile` runs this.

mod growth;
mod measure;
mod set;
mod shapes;
mod size;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use set::Set;

#[derive(Parser)]
#[command(bin_name = "ci/bench-compile")]
struct Args {
    #[command(subcommand)]
    part: Part,
    /// Cargo passes this.
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Speed, size, scaling and specialization
    All { folders: Vec<PathBuf> },
    /// CPU time at -O against spirv-opt, over folders of shaders
    Speed { folders: Vec<PathBuf> },
    /// Instructions after -Os against spirv-opt, over folders of shaders
    Size { folders: Vec<PathBuf> },
    /// Time and memory at ten times the input
    Scaling,
    /// The time for one set of spec constants of a large shader
    Specialization,
    /// Write the generated shaders to a folder
    Dump { folder: PathBuf },
    #[command(hide = true)]
    Probe { warming: PathBuf, module: PathBuf },
}

/// The goals that were missed.
#[derive(Default)]
struct Goals(Vec<String>);

impl Goals {
    fn check(&mut self, is_met: bool, goal: String) {
        self.0.extend((!is_met).then_some(goal));
    }
}

/// Without folders, the project's own shaders.
fn sets(folders: &[PathBuf]) -> Result<Vec<Set>> {
    let own = [PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shaders")];
    let loaded = if folders.is_empty() { &own } else { folders }.iter().map(|folder| Set::load(folder));
    Ok(loaded.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn main() -> Result<ExitCode> {
    let goals = &mut Goals::default();
    match Args::parse().part {
        Part::All { folders } => {
            let sets = sets(&folders)?;
            speed::speed(&sets, !folders.is_empty(), goals)?;
            size::size(&sets, goals)?;
            growth::scaling(goals)?;
            growth::specialization(goals)?;
        }
        Part::Speed { folders } => speed::speed(&sets(&folders)?, !folders.is_empty(), goals)?,
        Part::Size { folders } => size::size(&sets(&folders)?, goals)?,
        Part::Scaling => growth::scaling(goals)?,
        Part::Specialization => growth::specialization(goals)?,
        Part::Dump { folder } => growth::dump(&folder)?,
        Part::Probe { warming, module } => growth::probe(&warming, &module)?,
    }
    goals.0.iter().for_each(|goal| println!("goal missed: {goal}"));
    Ok(if goals.0.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
