//! Cuts a module down to the entry point that the caller names.

use crate::Error;
use crate::grammar::Op;
use crate::ir::{Directive, Module, decode_string};

/// Entry points of several stages may share a name, and then all stay.
pub fn keep_entry_point(m: &mut Module, name: &str) -> Result<(), Error> {
    let name_of = |entry: &Directive| decode_string(&m.words[entry.lits][1..]);
    let names: Vec<_> = m.directives.iter().filter(|found| found.op == Op::EntryPoint).map(name_of).collect();
    if !names.iter().any(|other| other == name) {
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(Error::Usage(format!("entry point \"{name}\" does not exist; the module has {names}")));
    }
    let mut is_kept = names.iter().map(|other| other == name);
    m.directives.retain(|found| found.op != Op::EntryPoint || is_kept.next() == Some(true));
    let kept: Vec<_> = m.entry_points().collect();
    m.directives
        .retain(|found| !matches!(found.op, Op::ExecutionMode | Op::ExecutionModeId) || kept.contains(&found.ids[0]));
    m.remove_uncalled();
    Ok(())
}
