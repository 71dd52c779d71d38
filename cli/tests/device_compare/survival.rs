//! Endless shaders, dying drivers and Ctrl-C.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::ended;
use crate::{DOUBLE, Folder, assert_says, double_and};

/// Takes hours, within the iterations that lavapipe allows one invocation.
fn endless() -> String {
    double_and("for (uint j = 0; j < count * 200; j++) atomicAdd(spin, j);")
        .replace("if (i >= count) return;", "i %= count;")
        .replace("void main", "layout(binding = 2) buffer Spin { uint spin; };\nvoid main")
        .replace("--groups 4", "--groups 60000")
}

/// Takes the inputs of [`endless`], and ends at once.
fn brief() -> String {
    endless().replace("count * 200", "0")
}

fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// The fields of `/proc/PID/stat` from the state on.
fn status(process: u32) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    Some(text.rsplit_once(')')?.1.split_whitespace().map(String::from).collect())
}

fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Starts a suite whose second job is endless. Returns it, and its worker once that has been busy for a second.
fn stuck(folder: &Folder) -> (Child, u32) {
    folder.write("b.comp", endless()).write("c.comp", DOUBLE);
    let mut command = folder.command("a.comp b.comp c.comp --no-timing --json=report.json");
    let suite = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let is_busy_child = |&process: &u32| {
        status(process)
            .is_some_and(|fields| fields[1] == suite.id().to_string() && fields[11].parse::<u32>().unwrap() > 100)
    };
    let worker = wait_for("a busy worker", || {
        let processes =
            std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        processes.into_iter().find(is_busy_child)
    });
    (suite, worker)
}

fn assert_ends(worker: u32) {
    wait_for("the worker's end", || status(worker).is_none_or(|fields| fields[0] == "Z").then_some(()));
}

#[test]
fn a_timeout_says_which_side_did_it() {
    let folder = Folder::new();
    folder.write("brief.comp", brief().replace("60000", "4000")).write("endless.comp", endless());
    let text = folder.compare("brief.comp --against endless.comp --timeout 3", 1);
    assert_says(&text, "endless.comp FAILED: running: the driver did not finish within 3 s");
}

#[test]
fn a_dying_driver_fails_its_job_and_the_suite_goes_on() {
    let folder = Folder::new();
    let (suite, worker) = stuck(&folder);
    signal("KILL", worker);
    let text = ended(suite.wait_with_output().unwrap(), 3);
    assert_says(&text, "b.comp: could not run: the original failed: running: the driver crashed (signal: 9");
    assert!(text.ends_with("2 passed, 1 failed, 0 skipped\n"), "{text}");
}

#[test]
fn ctrl_c_keeps_the_results_so_far_and_leaves_no_process() {
    let folder = Folder::new();
    let (suite, worker) = stuck(&folder);
    signal("INT", suite.id());
    let text = ended(suite.wait_with_output().unwrap(), 3);
    assert!(text.ends_with("interrupted: 2 did not run\n1 passed, 0 failed, 0 skipped\n"), "{text}");
    assert_eq!(folder.json("report.json")["cases"][0]["status"], "passed");
    assert_ends(worker);
}

#[test]
fn a_worker_does_not_outlive_a_killed_suite() {
    let folder = Folder::new();
    let (mut suite, worker) = stuck(&folder);
    suite.kill().unwrap();
    suite.wait().unwrap();
    assert_ends(worker);
}
