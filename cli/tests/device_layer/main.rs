//! The commands that run an application, on one of our own.

#![cfg(target_os = "linux")]

mod app;
mod captures;
#[path = "../common/mod.rs"]
mod common;
mod exec;
mod timing;
mod tuning;
mod ways;

use std::path::PathBuf;
use std::process::Command;

use common::Folder;

const APP_ARGUMENTS: [&str; 4] = ["--exact", "app::run", "--nocapture", "--quiet"];

fn app() -> PathBuf {
    std::env::current_exe().unwrap()
}

/// A command on the application. An empty list stands for all of its ways.
fn on_app(folder: &Folder, arguments: &str, ways: &str) -> Command {
    let mut command = folder.spvhone(arguments);
    command.arg("--").arg(app()).args(APP_ARGUMENTS).env("XDG_CACHE_HOME", folder.path("cache"));
    command.envs(Some(("APP_WAYS", ways)).filter(|_| !ways.is_empty()));
    command
}

fn in_shell(folder: &Folder, arguments: &str, script: &str) -> Command {
    let mut command = folder.spvhone(arguments);
    command.args(["--", "sh", "-c", script, "sh"]).env("XDG_CACHE_HOME", folder.path("cache"));
    command
}

/// The files of a folder whose names end so, in order.
fn files(folder: &Folder, inner: &str, ending: &str) -> Vec<PathBuf> {
    let entries = folder.path(inner).read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    paths.sort();
    paths
}

/// A module of the application's kernel that gives other results.
fn spoiled(module: &[u8]) -> Vec<u8> {
    let spoil = |word: &[u8; 4]| if *word == app::MARK.to_ne_bytes() { (app::MARK + 1).to_ne_bytes() } else { *word };
    module.as_chunks().0.iter().flat_map(spoil).collect()
}
