//! Compiles sources in child processes, so that one which crashes its front end, or makes it run away, is only an error.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use spvhone_frontend::{self as frontend, DebugInfo, Error, SourceOptions, delegate};

use crate::isolate::{Failure, Isolation, Service, Worker};

/// What any source may take, and what each MiB of it and of its includes adds. A build without optimization is slower.
const SECONDS: [f64; 2] = if cfg!(debug_assertions) { [20.0, 200.0] } else { [4.0, 40.0] };
const MEBIBYTES: [f64; 2] = [512.0, 512.0];

/// From now on, [`frontend::compile`] runs glslang and naga in children of this program, which must
/// [serve](crate::isolate::serve) the [`SourceService`]. One is started for each source that is compiled at the same
/// time, and then used again.
pub fn isolate(program: PathBuf) {
    let (isolation, idle) = (Isolation { program: Some(program), ..Isolation::default() }, Mutex::new(Vec::new()));
    delegate::set(Box::new(move |name, text, options| {
        let lock = || idle.lock().expect("no holder panics");
        let known = lock().pop();
        let asked = known.map_or_else(|| Worker::<SourceService>::start(&isolation), Ok).and_then(|mut worker| {
            let Reply(answer) = worker.call(Request::new(name, text, options))?;
            lock().extend((!matches!(answer, Err(Problem::Exceeded(_)))).then_some(worker));
            Ok(answer)
        });
        let name = name.display();
        match asked {
            Ok(Ok((words, includes, warnings, text))) => {
                Ok((words, includes.into_iter().map(PathBuf::from).collect(), warnings, text))
            }
            Ok(Err(Problem::Input(cause))) => Err(Error::Input(cause)),
            Ok(Err(Problem::Tool(cause))) => Err(Error::Tool(cause)),
            Ok(Err(Problem::Exceeded(limit))) => Err(Error::Input(format!(
                "{name}: compiling it takes more than {limit}, the limit for a source of its size; do its macros or \
                 constants multiply?"
            ))),
            Err(Failure::Crashed(how)) => Err(Error::Input(format!(
                "{name}: the front end crashed on it ({how}). It is known to do so on a huge expression, on macros \
                 that multiply, and on HLSL that returns a texture from a function, which DXC can compile"
            ))),
            Err(failure) => Err(Error::Tool(format!("{name}: the front end {failure}"))),
        }
    }));
}

/// The child's side of [`isolate`].
#[derive(Default)]
pub struct SourceService;

/// A source with its options.
#[derive(Serialize, Deserialize)]
pub struct Request {
    name: OsString,
    text: String,
    /// The language, the stage and the environment.
    choices: [Option<String>; 3],
    entry: Option<String>,
    include_dirs: Vec<OsString>,
    defines: Vec<(String, String)>,
    debug: usize,
    only_preprocesses: bool,
}

const DEBUG: [DebugInfo; 3] = [DebugInfo::None, DebugInfo::Lines, DebugInfo::NonSemantic];

/// What came of a source.
#[derive(Serialize, Deserialize)]
pub struct Reply(Result<Parts, Problem>);

/// As [`delegate::Parts`].
type Parts = (Vec<u32>, Vec<OsString>, Vec<String>, Option<String>);

#[derive(Serialize, Deserialize)]
enum Problem {
    Input(String),
    Tool(String),
    /// The front end is still at work, so the child is of no more use.
    Exceeded(String),
}

impl Request {
    fn new(name: &Path, text: &str, options: &SourceOptions) -> Self {
        fn spelled(choice: Option<impl ToString>) -> Option<String> {
            choice.as_ref().map(ToString::to_string)
        }
        Self {
            name: name.into(),
            text: text.into(),
            choices: [spelled(options.language), spelled(options.stage), spelled(options.target_env)],
            entry: options.entry.clone(),
            include_dirs: options.include_dirs.iter().map(Into::into).collect(),
            defines: options.defines.clone(),
            debug: DEBUG.iter().position(|&debug| debug == options.debug).expect("every kind is listed"),
            only_preprocesses: options.only_preprocesses,
        }
    }

    fn compile(self) -> Reply {
        let (mut options, [language, stage, env]) = (SourceOptions::default(), self.choices);
        options.language = language.and_then(|name| name.parse().ok());
        options.stage = stage.and_then(|name| name.parse().ok());
        options.target_env = env.and_then(|name| name.parse().ok());
        options.include_dirs = self.include_dirs.into_iter().map(PathBuf::from).collect();
        (options.entry, options.defines, options.debug) = (self.entry, self.defines, DEBUG[self.debug]);
        options.only_preprocesses = self.only_preprocesses;
        Reply(match frontend::compile(self.name.as_ref(), self.text.as_bytes(), &options) {
            Ok(done) => {
                let text = done.text.filter(|_| self.only_preprocesses);
                Ok((done.words, done.includes.into_iter().map(Into::into).collect(), done.warnings, text))
            }
            Err(Error::Input(cause)) => Err(Problem::Input(cause)),
            Err(other) => Err(Problem::Tool(other.to_string())),
        })
    }
}

impl Service for SourceService {
    const NAME: &'static str = "source";
    type Request = Request;
    type Reply = Reply;

    fn handle(&mut self, request: Request) -> Reply {
        let (start, text_before, peak_before) = (ProcessTime::now(), delegate::text_bytes(), peak_mebibytes());
        let (sender, reply) = mpsc::channel();
        std::thread::spawn(move || sender.send(request.compile()));
        let limit = loop {
            match reply.recv_timeout(Duration::from_millis(20)) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Disconnected) => panic!("the front end panicked"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let size = (delegate::text_bytes() - text_before) as f64 / f64::from(1 << 20);
            let [seconds, mebibytes] = [SECONDS, MEBIBYTES].map(|[least, each]| least + each * size);
            if start.elapsed().as_secs_f64() > seconds {
                break format!("{seconds:.0} s");
            }
            if peak_mebibytes() > mebibytes.max(peak_before) {
                break format!("{mebibytes:.0} MiB");
            }
        };
        Reply(Err(Problem::Exceeded(limit)))
    }
}

#[cfg(unix)]
fn peak_mebibytes() -> f64 {
    use nix::sys::resource::{UsageWho, getrusage};
    let unit = if cfg!(target_vendor = "apple") { 1 << 20 } else { 1 << 10 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0.0, |usage| usage.max_rss() as f64 / f64::from(unit))
}

/// Elsewhere only the time is limited.
#[cfg(not(unix))]
fn peak_mebibytes() -> f64 {
    0.0
}
