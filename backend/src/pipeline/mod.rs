//! Takes a module through the passes, and writes it.

mod order;
mod runner;

use spirv::Capability;

use crate::ir::{self, Legality, Module};
use crate::pass::{Context, Pass};
use crate::passes::{self, PASSES};
use crate::target::Target;
use crate::{Error, Level, Optimized, Options, write};
use runner::Runner;

/// The names that [`Options::passes`] takes.
pub fn pass_names() -> Vec<&'static str> {
    PASSES.iter().map(|pass| pass.name).collect()
}

fn pass_named(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}

/// Checks that the options name only what exists.
pub fn check(options: &Options) -> Result<(), Error> {
    let printed = options.print_after.iter().filter(|&name| name != "all");
    let mut named = options.passes.iter().flatten().chain(&options.without).chain(printed);
    match named.find(|&name| pass_named(name).is_none()) {
        Some(name) => Err(Error::Usage(format!("there is no pass \"{name}\"; there are {}", pass_names().join(", ")))),
        None => Target::new(options).map(drop),
    }
}

pub fn run(mut m: Module, warnings: Vec<String>, options: &Options) -> Result<Optimized, Error> {
    if let Some(name) = &options.entry_point {
        passes::specialize::keep_entry_point(&mut m, name)?;
    }
    passes::specialize::set_push_constants(&mut m, options)?;
    passes::specialize::set_push_bytes(&mut m, options);
    passes::specialize::set_dispatch(&mut m, options);
    if options.fixes_some_constants() && !options.freeze_spec_constants {
        passes::specialize::Folder::fold_reads(&mut m);
    }
    let legality = if options.level == Level::Legalize { Legality::Illegal } else { m.legality };
    let must_legalize = legality == Legality::Illegal && options.passes.is_none();
    if must_legalize {
        passes::legalize::begin(&mut m);
    }
    m.settle_values();
    let mut runner = Runner::new(m, Context::new(options, Target::new(options)?, legality != Legality::Legal));
    match (&options.passes, options.level) {
        (Some(names), _) => names.iter().filter_map(|name| pass_named(name)).for_each(|pass| _ = runner.run(pass)),
        (None, Level::Legalize) => _ = runner.follow(order::LEGALIZE),
        (None, _) => _ = runner.follow(order::OPTIMIZE),
    }
    let Runner { mut m, cx, runs, fault } = runner;
    let (ir, remarks) = (options.print_ir.then(|| ir::print(&m)), cx.into_remarks(&m));
    fault.map_or(Ok(()), Err)?;
    if must_legalize && options.pass_limit.is_none_or(|limit| runs.len() < limit) {
        passes::legalize::end(&m)?;
    }
    passes::strip::strip(&mut m, options);
    passes::lower::lower(&mut m, options.level == Level::Size);
    ir::verify(&m).map_err(Error::Internal)?;
    m.settle_values();
    let mut words = write::write(&m)?;
    if options.trim_capabilities {
        words = write::trim_capabilities(&words, |_| true)?;
    } else if must_legalize && m.has_capability(Capability::ImageGatherExtended) {
        // Front ends declare it for offsets that are not yet constants.
        words = write::trim_capabilities(&words, |capability| capability == Capability::ImageGatherExtended)?;
    }
    Ok(Optimized { words, warnings, remarks, runs, ir })
}
