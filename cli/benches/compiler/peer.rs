//! Compile time and size against spirv-opt, over sets of real shaders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use spvhone_backend::{Level, optimize};
use spvhone_frontend::{self as frontend, SourceOptions};

use crate::Goals;
use crate::measure::{child_seconds, cpu_seconds, instructions, median, output, strict, write};

const NOTHING: &str = "#version 450\nvoid main() {}";
const SMALL: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D image;
void main() { for (int i = -2; i <= 2; i++) color += texture(image, uv + vec2(i, 0) / 512) / 5; }";

/// Modules, each also as a binary in a scratch folder.
pub struct Set {
    name: String,
    folder: tempfile::TempDir,
    modules: Vec<(PathBuf, Vec<u32>)>,
}

impl Set {
    fn new(name: String, modules: Vec<Vec<u32>>) -> Result<Self> {
        ensure!(!modules.is_empty(), "{name} has no shaders");
        let folder = tempfile::tempdir()?;
        let modules: Vec<_> = (0..).map(|index| folder.path().join(format!("{index}.spv"))).zip(modules).collect();
        modules.iter().try_for_each(|(path, words)| write(path, words))?;
        Ok(Self { name, folder, modules })
    }

    fn of_source(text: &str) -> Result<Self> {
        Self::new(
            String::new(),
            vec![frontend::compile("a.frag".as_ref(), text.as_bytes(), &Default::default())?.words],
        )
    }

    /// The shaders in a folder. A corpus with an `ENVS.tsv` gives one set for each folder on its second level.
    pub fn load(folder: &Path) -> Result<Vec<Self>> {
        let (mut sets, mut source) = (BTreeMap::<String, Vec<_>>::new(), SourceOptions::default());
        if let Ok(list) = std::fs::read_to_string(folder.join("ENVS.tsv")) {
            for columns in list.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
                source.target_env = columns.get(1).and_then(|env| env.parse().ok());
                let name = Path::new(columns[0]).parent().into_iter().flatten().take(2).collect::<PathBuf>();
                let set = sets.entry(name.display().to_string()).or_default();
                set.push(frontend::compile_file(&folder.join(columns[0]), &source)?.words);
            }
        } else {
            let set = sets.entry(folder.file_name().unwrap_or_default().to_string_lossy().into()).or_default();
            for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
                let path = entry?.into_path();
                if path.is_file() && frontend::is_shader_file(&path) {
                    set.push(frontend::compile_file(&path, &source)?.words);
                }
            }
        }
        sets.into_iter().map(|(name, modules)| Self::new(name, modules)).collect()
    }
}

fn spirv_opt(input: &Path, flags: &str) -> Result<Vec<u8>> {
    output(Command::new("spirv-opt").args(flags.split(' ')).args(["--skip-validation", "-o", "-"]).arg(input))
}

fn spvhone(input: &Path, to: &Path) -> Result<Vec<u8>> {
    let program = std::env::var_os("SPVHONE").unwrap_or(env!("CARGO_BIN_EXE_spvhone").into());
    output(Command::new(program).args(["opt", "--strict", "-O"]).arg(input).arg("-o").arg(to))
}

pub fn speed(sets: &[Set], goals: &mut Goals) -> Result<()> {
    let (nothing, small) = (Set::of_source(NOTHING)?, Set::of_source(SMALL)?);
    println!("CPU seconds at -O. spirv-opt's are less its start-up, which is measured after each module.");
    println!(
        "{:<16} {:>7} {:>7} {:>9} {:>9} {:>7} {:>7} {:>9} {:>7}",
        "", "modules", "MB", "spirv-opt", "library", "MB/s", "ratio", "command", "ratio"
    );
    for set in sets {
        let (mut modules, mut theirs, mut ours, options) = (Vec::new(), 0.0, 0.0, strict(Level::Speed));
        // The two take turns, so that other load on the machine slows both alike.
        for batch in set.modules.chunks(50) {
            let start = modules.len();
            for (path, words) in batch {
                // A module that spirv-opt fails on counts on neither side.
                match child_seconds(|| spirv_opt(path, "-O").map(drop)) {
                    Ok(seconds) => {
                        theirs += seconds - child_seconds(|| spirv_opt(&nothing.modules[0].0, "-O").map(drop))?;
                        modules.push(words.clone());
                    }
                    Err(_) => println!("{}: spirv-opt fails on a module, which is left out", set.name),
                }
            }
            ours += cpu_seconds(3, || {
                Ok(modules[start..].iter().try_for_each(|words| optimize(words, &options).map(drop))?)
            })?;
        }
        let (set, out) = (Set::new(set.name.clone(), modules)?, tempfile::tempdir()?);
        let command =
            child_seconds(|| (0..5).try_for_each(|_| spvhone(set.folder.path(), out.path()).map(drop)))? / 5.0;
        let megabytes = set.modules.iter().map(|(_, words)| 4e-6 * words.len() as f64).sum::<f64>();
        println!(
            "{:<16} {:>7} {megabytes:>7.2} {theirs:>9.2} {ours:>9.3} {:>7.1} {:>7.1} {command:>9.3} {:>7.1}",
            set.name,
            set.modules.len(),
            megabytes / ours,
            theirs / ours,
            theirs / command
        );
        goals.check(theirs >= 30.0 * ours, format!("30 times spirv-opt's speed on {}", set.name));
    }

    let (input, mut times) = (&small.modules[0].0, [Vec::new(), Vec::new()]);
    for run in 0..200 {
        let start = Instant::now();
        if run % 2 == 0 { spirv_opt(input, "-O") } else { spvhone(input, "-".as_ref()) }?;
        times[run % 2].push(start.elapsed().as_secs_f64() * 1e3);
    }
    let [theirs, ours] = times.map(median);
    println!("One small shader, the whole process, in wall time: spirv-opt {theirs:.2} ms, spvhone {ours:.2} ms");
    goals.check(ours < theirs, "a faster process than spirv-opt for one small shader".into());
    Ok(())
}

/// spirv-opt removes unused bindings unless it is asked not to, and spvhone only if it is asked to.
pub fn size(sets: &[Set], goals: &mut Goals) -> Result<()> {
    println!("Instructions after -Os, and the modules that grew.");
    println!("{:<38} {:<31} unused bindings removed", "", "unused bindings kept");
    let side = format!("{:>9} {:>5} {:>9} {:>5}", "spirv-opt", "grew", "spvhone", "grew");
    println!("{:<20} {:>7} {:>9} {side} {side}", "", "modules", "original");
    let (keeping, mut removing) = (strict(Level::Size), strict(Level::Size));
    removing.remove_unused_bindings = true;
    for set in sets {
        let mut rows = Vec::new();
        for (path, words) in &set.modules {
            let (Ok(kept), Ok(removed)) = (spirv_opt(path, "--preserve-bindings -Os"), spirv_opt(path, "-Os")) else {
                println!("{}: spirv-opt fails on a module, which is left out", set.name);
                continue;
            };
            let read = |bytes| frontend::compile(path, bytes, &Default::default()).context("spirv-opt's output");
            let (kept, removed) = (read(&kept)?.words, read(&removed)?.words);
            let sides = [words, &kept, &optimize(words, &keeping)?.words, &removed, &optimize(words, &removing)?.words];
            rows.push(sides.map(|words| instructions(words)));
        }
        let total = |side: usize| rows.iter().map(|row| row[side]).sum::<usize>();
        let grew = |side: usize| rows.iter().filter(|row| row[side] > row[0]).count();
        let columns = [1, 2, 3, 4].map(|side| format!("{:>9} {:>5}", total(side), grew(side)));
        println!("{:<20} {:>7} {:>9} {}", set.name, rows.len(), total(0), columns.join(" "));
        let is_smaller = total(2) <= total(1).min(total(3)) && total(4) <= total(3);
        goals.check(is_smaller, format!("no more instructions than spirv-opt on {}", set.name));
        goals.check(grew(2) == 0, format!("no module of {} grows", set.name));
    }
    Ok(())
}
