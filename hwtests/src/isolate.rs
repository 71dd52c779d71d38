//! Work in a child process, so that a driver's crash or an endless shader ends one job and not the suite.
//!
//! A [`Service`] answers requests. The parent holds a [`Worker`], which starts the program again with the arguments
//! `__worker NAME`; the program's `main` then calls [`serve`]. One request is in flight at a time, so the caller
//! knows what the child was doing when it died.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use signal_hook::consts::{SIGINT, SIGTERM};

/// The first argument of a child process. The second is the service's name.
pub const WORKER_ARGUMENT: &str = "__worker";

/// Ends the line before each message. Drivers and layers also print to standard output.
const MARKER: &[u8] = b"\x01spvhone-message\n";

/// How many of a child's last lines of standard error explain a crash.
const KEPT_LINES: usize = 4;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// What a child process does. Messages travel as postcard, which has no untagged or flattened forms.
pub trait Service: Default {
    /// Tells this service from others on the child's command line.
    const NAME: &'static str;
    /// What the parent asks.
    type Request: Serialize + DeserializeOwned;
    /// What the child answers.
    type Reply: Serialize + DeserializeOwned;

    /// Answers one request.
    fn handle(&mut self, request: Self::Request) -> Self::Reply;
}

/// Where and for how long a worker runs. The default is the calling process, with no protection.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Isolation {
    /// The program that serves requests; `None` answers them in the calling process.
    pub program: Option<PathBuf>,
    /// The longest that a child may take over one request.
    pub timeout: Option<Duration>,
    /// Variables to set in the child's environment.
    pub env: Vec<(OsString, OsString)>,
    /// The child's working directory.
    pub directory: Option<PathBuf>,
}

impl Isolation {
    /// Child processes of the running program, which must call [`serve`] when given [`WORKER_ARGUMENT`].
    pub fn child_processes(timeout: Duration) -> io::Result<Self> {
        Ok(Self { program: Some(std::env::current_exe()?), timeout: Some(timeout), ..Self::default() })
    }

    /// Makes Mesa's and NVIDIA's drivers compile every shader afresh, and store none on disk.
    pub fn disable_shader_cache(&mut self) {
        self.env.push(("MESA_SHADER_CACHE_DISABLE".into(), "true".into()));
        self.env.push(("__GL_SHADER_DISK_CACHE".into(), "0".into()));
    }
}

/// Why a request got no reply. The worker is then dead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The child ended; this holds its exit status and its last words.
    #[error("crashed ({0})")]
    Crashed(String),
    /// The child took too long and was ended.
    #[error("did not finish within {} s (see --timeout)", .0.as_secs_f64())]
    TimedOut(Duration),
    /// The user pressed Ctrl-C.
    #[error("was interrupted")]
    Interrupted,
    /// The child could not be started or understood.
    #[error("could not run in a child process: {0}")]
    Broken(String),
}

/// Makes the first Ctrl-C or SIGTERM set [`interrupted`] and end the requests in flight. A second ends the process.
pub fn catch_interrupts() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, INTERRUPTED.clone())?;
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    Ok(())
}

/// Whether the user has asked to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// The parent's end of a service. Dropping it ends the child.
pub struct Worker<S: Service>(Place<S>);

enum Place<S> {
    Here(S),
    Child(Process),
}

impl<S: Service> Worker<S> {
    /// Starts the service.
    pub fn start(isolation: &Isolation) -> Result<Self, Failure> {
        Ok(Self(match &isolation.program {
            None => Place::Here(S::default()),
            Some(program) => {
                let mut command = Command::new(program);
                command.args([WORKER_ARGUMENT, S::NAME]).envs(isolation.env.iter().cloned());
                if let Some(directory) = &isolation.directory {
                    command.current_dir(directory);
                }
                Place::Child(Process::start(command, isolation.timeout).map_err(broken)?)
            }
        }))
    }

    /// Sends a request and waits for its reply.
    pub fn call(&mut self, request: S::Request) -> Result<S::Reply, Failure> {
        match &mut self.0 {
            Place::Here(service) => Ok(service.handle(request)),
            Place::Child(process) => {
                let reply = process.exchange(&postcard::to_stdvec(&request).map_err(broken)?)?;
                postcard::from_bytes(&reply).map_err(broken)
            }
        }
    }
}

/// The child's end: answers requests until the parent closes the pipe or dies.
pub fn serve<S: Service>() -> ! {
    // A terminal's Ctrl-C reaches the child too, but it is the parent that decides what ends.
    let _ = signal_hook::flag::register(SIGINT, Arc::default());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(message) = read_message(&mut io::stdin().lock()) {
            let _ = sender.send(message);
        }
        // Without exit handlers: a driver's would wait for the shader that may be the reason to leave.
        signal_hook::low_level::exit(0)
    });
    let mut service = S::default();
    for request in requests {
        let reply = postcard::from_bytes(&request).and_then(|request| postcard::to_stdvec(&service.handle(request)));
        let sent = reply.map_err(io::Error::other).and_then(|reply| write_message(&mut io::stdout().lock(), &reply));
        if let Err(error) = sent {
            log::error!("the worker lost its parent: {error}");
            break;
        }
    }
    signal_hook::low_level::exit(1)
}

fn broken(error: impl ToString) -> Failure {
    Failure::Broken(error.to_string())
}

struct Process {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
    timeout: Option<Duration>,
    last_lines: Arc<Mutex<VecDeque<String>>>,
    listener: JoinHandle<()>,
}

impl Process {
    fn start(mut command: Command, timeout: Option<Duration>) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(requests), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while read_message(&mut stdout).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        let last_lines = Arc::new(Mutex::new(VecDeque::new()));
        let lines = last_lines.clone();
        let listener = thread::spawn(move || {
            for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).trim().to_owned();
                log::debug!("worker: {line}");
                let mut lines = lines.lock().expect("no holder panics");
                lines.extend((!line.is_empty()).then_some(line));
                if lines.len() > KEPT_LINES {
                    lines.pop_front();
                }
            }
        });
        Ok(Self { child, requests, replies, timeout, last_lines, listener })
    }

    fn exchange(&mut self, request: &[u8]) -> Result<Vec<u8>, Failure> {
        // If the write fails the child is gone, and the wait below reports how.
        let _ = write_message(&mut self.requests, request);
        let started = Instant::now();
        let failure = loop {
            let received = self.replies.recv_timeout(Duration::from_millis(50));
            match (received, self.timeout) {
                _ if interrupted() => break Failure::Interrupted,
                (Ok(reply), _) => return Ok(reply),
                (Err(RecvTimeoutError::Disconnected), _) => break Failure::Crashed(self.epitaph()),
                (_, Some(timeout)) if started.elapsed() > timeout => break Failure::TimedOut(timeout),
                _ => {}
            }
        };
        self.end();
        Err(failure)
    }

    fn epitaph(&mut self) -> String {
        let deadline = Instant::now() + Duration::from_secs(1);
        while !self.listener.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        let status = self.end();
        let lines = self.last_lines.lock().expect("no holder panics");
        std::iter::once(&status).chain(lines.iter()).cloned().collect::<Vec<_>>().join("; ")
    }

    /// Ends the child if it still runs, and returns its exit status.
    fn end(&mut self) -> String {
        let _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn write_message(stream: &mut impl Write, message: &[u8]) -> io::Result<()> {
    stream.write_all(&[MARKER, &(message.len() as u64).to_le_bytes()].concat())?;
    stream.write_all(message)?;
    stream.flush()
}

fn read_message(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    while !line.ends_with(MARKER) {
        if !line.is_empty() {
            log::debug!("worker: {}", String::from_utf8_lossy(&line).trim_end());
            line.clear();
        }
        if stream.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut message = Vec::new();
    if stream.take(length).read_to_end(&mut message)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_found_among_what_a_driver_prints() {
        let mut stream = b"MESA: a warning\nhalf a line".to_vec();
        write_message(&mut stream, b"one\ntwo").unwrap();
        write_message(&mut stream, b"cut off").unwrap();
        stream.pop();
        let mut stream = &stream[..];
        assert_eq!(read_message(&mut stream).unwrap(), b"one\ntwo");
        assert_eq!(read_message(&mut stream).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }
}
