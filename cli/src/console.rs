//! Standard output and standard error. A stream that is closed or full never stops the work, whose files count most.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};

use crate::exit::Failure;

/// Why something could not be written to standard output.
static LOST: OnceLock<String> = OnceLock::new();

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) {
    let mut out = io::stdout().lock();
    note_loss(out.write_all(bytes.as_ref()).and_then(|()| out.flush()));
}

/// Takes note of a write to standard output. A reader that has left, as `head` does, has lost nothing that it wanted.
pub fn note_loss(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        LOST.get_or_init(|| error.to_string());
    }
}

/// Fails if standard output did not take all that it was given.
pub fn check() -> Result<(), Failure> {
    note_loss(io::stdout().flush());
    LOST.get().map_or(Ok(()), |cause| Err(Failure::bad_input(format!("cannot write to standard output: {cause}"))))
}

/// Writes a line to standard error.
pub fn tell(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A progress bar on standard error, shown only on a terminal.
pub fn progress(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} ({eta}) {wide_msg}");
    ProgressBar::new(length as u64).with_style(style.expect("the template is valid"))
}
