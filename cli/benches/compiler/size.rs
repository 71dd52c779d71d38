//! The size of the output against spirv-opt's.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use spvhone_backend::{Level, optimize};
use spvhone_frontend as frontend;

use crate::Goals;
use crate::measure::{instructions, output, strict};
use crate::set::Set;

fn spirv_opt(input: &Path, flags: &str) -> Result<Vec<u8>> {
    output(Command::new("spirv-opt").args(flags.split(' ')).args(["--skip-validation", "-o", "-"]).arg(input))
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
