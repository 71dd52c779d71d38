//! This process's settings and journal.

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashSet;

use super::{Event, Record};
use crate::Settings;
use crate::sync::lock;

static READ: LazyLock<(Settings, Vec<String>)> = LazyLock::new(|| Settings::read(|name| std::env::var_os(name)));
pub static SETTINGS: LazyLock<&Settings> = LazyLock::new(|| &READ.0);

enum Journal {
    File(File),
    /// No command reads it, so the process sums it up itself.
    Own(Box<Record>),
    Lost,
}

static JOURNAL: LazyLock<Mutex<Journal>> = LazyLock::new(|| {
    READ.1.iter().for_each(|problem| say(&format!("spvhone: {problem}")));
    let Some(folder) = &SETTINGS.journal else { return Mutex::new(Journal::Own(Box::default())) };
    // A process that replaces itself keeps its id, and so goes on in the same file.
    let file = File::options().create(true).append(true).open(folder.join(std::process::id().to_string()));
    Mutex::new(file.map_or_else(|error| lost(&error), Journal::File))
});

fn say(line: &str) {
    _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn lost(error: &std::io::Error) -> Journal {
    // A child may outlive the command, whose folder has then gone.
    if error.kind() != std::io::ErrorKind::NotFound {
        say(&format!("spvhone: the report on this process ends here, as it cannot be written: {error}"));
    }
    Journal::Lost
}

pub fn write(events: impl IntoIterator<Item = Event>) {
    let mut journal = lock(&JOURNAL);
    match &mut *journal {
        Journal::File(file) => {
            let lines: String =
                events.into_iter().flat_map(|event| serde_json::to_string(&event)).map(|line| line + "\n").collect();
            if let Err(error) = file.write_all(lines.as_bytes()) {
                *journal = lost(&error);
            }
        }
        Journal::Own(record) => events.into_iter().for_each(|event| record.add(event)),
        Journal::Lost => {}
    }
}

/// Tells the user, once.
pub fn note(message: impl Into<String>) {
    static SAID: LazyLock<Mutex<FxHashSet<String>>> = LazyLock::new(Mutex::default);
    let message = message.into();
    if lock(&SAID).insert(message.clone()) {
        write([Event::Note(message)]);
    }
}

/// Prints the summary, if no command will.
pub fn conclude() {
    if let Journal::Own(record) = &*lock(&JOURNAL) {
        record.notes.iter().for_each(|note| say(&format!("spvhone: {note}")));
        record.devices.first().into_iter().for_each(|_| say(&record.summary()));
    }
}

/// Keeps a panic from reaching the application.
pub fn guard<T>(work: impl FnOnce() -> T) -> Option<T> {
    let report = |panic: Box<dyn std::any::Any + Send>| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        note(format!("an internal error in the layer, which went on without that step: {}", text.unwrap_or("a panic")));
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(report).ok()
}
