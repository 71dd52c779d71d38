//! Drivers and front ends run in child processes of this program: the parent's set-up, and the child's entry.

use std::time::Duration;

use spvhone_hwtests::isolate::{self, Isolation, Service};
use spvhone_hwtests::script::ScriptService;
use spvhone_hwtests::stats::StatsService;
use spvhone_hwtests::{DeviceService, Setup, SourceService};

use crate::exit::Failure;

/// What a child process can be asked to be.
const SERVICES: &[(&str, fn() -> !)] = &[
    (DeviceService::NAME, isolate::serve::<DeviceService>),
    (ScriptService::NAME, isolate::serve::<ScriptService>),
    (SourceService::NAME, isolate::serve::<SourceService>),
    (StatsService::NAME, isolate::serve::<StatsService>),
];

/// In a child process, serves the parent and never returns.
pub fn serve_if_worker() {
    if let [first, wanted] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && first == isolate::WORKER_ARGUMENT
        && let Some((_, serve)) = SERVICES.iter().find(|(name, _)| wanted == name)
    {
        serve();
    }
}

/// From here on, no source can end this process. A child is started only when one is compiled.
pub fn isolate_front_ends() {
    spvhone_hwtests::isolate_front_ends(
        std::env::current_exe().unwrap_or_else(|_| std::env::args_os().next().unwrap_or_default().into()),
    );
}

/// A device in child processes with a timeout. From here on, Ctrl-C ends the job in hand and keeps the results so far.
pub fn setup(device: Option<String>, timeout: Duration) -> Result<Setup, Failure> {
    isolate::catch_interrupts().map_err(Failure::could_not_run)?;
    let mut setup = Setup::default();
    setup.device = device;
    setup.isolation = Isolation::child_processes(timeout).map_err(Failure::could_not_run)?;
    Ok(setup)
}
