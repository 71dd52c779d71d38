//! A [`spvhone_job::Executor`] behind a [`Worker`]: prepares jobs, runs them and reads what they wrote.

use std::time::Duration;

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use spvhone_job::{DeviceInfo, Execution, Frame, Job, Requirement, Resource};

use crate::isolate::{Isolation, Service, Worker};
use crate::{Error, devices};

/// Which device to use, and how. Start from `Setup::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// An index, or part of a name. By default, a real GPU where there is one.
    pub device: Option<String>,
    /// Check outputs under the Khronos validation layer. Timings never use it.
    pub validation_layer: bool,
    /// Where the driver runs.
    pub isolation: Isolation,
}

/// The times of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub frame: Frame,
    /// What all threads of the process spent.
    pub cpu: Duration,
}

/// Runs jobs on one device. After a crash or a timeout, the next job starts a new worker.
pub struct Executor {
    setup: Setup,
    info: DeviceInfo,
    worker: Option<Worker<DeviceService>>,
}

/// Sends a request, and takes the reply of the same name apart.
macro_rules! ask {
    ($worker:expr, $kind:ident $($arguments:tt)?) => {
        $worker.call(Request(Ask::$kind $($arguments)?)).map_err(Error::from).and_then(|reply| match reply.0? {
            Answer::$kind(answer) => Ok(answer),
            _ => unreachable!("each request has its own reply"),
        })
    };
}

impl Executor {
    /// Every device.
    pub fn devices(isolation: &Isolation) -> Result<Vec<DeviceInfo>, Error> {
        ask!(Worker::<DeviceService>::start(isolation)?, List)
    }

    /// Opens the device.
    pub fn open(setup: &Setup) -> Result<Self, Error> {
        let (worker, info) = Self::start(setup)?;
        Ok(Self { setup: setup.clone(), info, worker: Some(worker) })
    }

    fn start(setup: &Setup) -> Result<(Worker<DeviceService>, DeviceInfo), Error> {
        let mut worker = Worker::<DeviceService>::start(&setup.isolation)?;
        let info = ask!(worker, Open(setup.device.clone(), setup.validation_layer))?;
        Ok((worker, info))
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Runs a job once, and returns the contents of [`Job::written`].
    pub fn outputs(&mut self, job: &Job) -> Result<Vec<Vec<u8>>, Error> {
        self.load(job)?;
        self.run_and_read()
    }

    /// Prepares a job in place of all others.
    pub(crate) fn load(&mut self, job: &Job) -> Result<(), Error> {
        self.with_worker(|worker| ask!(worker, Forget))?;
        self.prepare(job).map(drop)
    }

    /// Runs the job that was loaded, and reads what it can write.
    pub(crate) fn run_and_read(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.run(0)?;
        self.with_worker(|worker| ask!(worker, Read(0))).map(|outputs| outputs.into_iter().map(Vec::from).collect())
    }

    /// Prepares a job in the next slot, and returns how long its pipelines took.
    pub(crate) fn prepare(&mut self, job: &Job) -> Result<Duration, Error> {
        self.with_worker(|worker| ask!(worker, Prepare(Box::new(job.clone()))))
            .map_err(|error| error.during("compiling"))
    }

    pub(crate) fn run(&mut self, slot: usize) -> Result<Sample, Error> {
        self.with_worker(|worker| ask!(worker, Run(slot))).map_err(|error| error.during("running"))
    }

    pub(crate) fn supports(&mut self, feature: &str) -> Result<bool, Error> {
        self.with_worker(|worker| ask!(worker, Supports(Requirement::Feature(feature.into()))))
    }

    /// What the validation layer has said since the last call.
    pub(crate) fn validation_messages(&mut self) -> Result<Vec<String>, Error> {
        self.with_worker(|worker| ask!(worker, Messages))
    }

    fn with_worker<T>(&mut self, ask: impl FnOnce(&mut Worker<DeviceService>) -> Result<T, Error>) -> Result<T, Error> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Self::start(&self.setup)?.0,
        };
        let answer = ask(&mut worker);
        if !matches!(answer, Err(Error::CouldNotRun(_) | Error::Interrupted)) {
            self.worker = Some(worker);
        }
        answer
    }
}

/// The child's side of an [`Executor`].
#[derive(Default)]
pub struct DeviceService {
    /// Each job with what it can write.
    slots: Vec<(Box<dyn Execution>, Vec<Resource>)>,
    device: Option<devices::Opened>,
}

/// What an [`Executor`] asks.
#[derive(Serialize, Deserialize)]
pub struct Request(Ask);

/// What a [`DeviceService`] answers.
#[derive(Serialize, Deserialize)]
pub struct Reply(Result<Answer, spvhone_job::Error>);

#[derive(Serialize, Deserialize)]
enum Ask {
    List,
    Open(Option<String>, bool),
    Supports(Requirement),
    Forget,
    Prepare(Box<Job>),
    Run(usize),
    Read(usize),
    Messages,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    List(Vec<DeviceInfo>),
    Open(DeviceInfo),
    Supports(bool),
    Forget(()),
    Prepare(Duration),
    Run(Sample),
    Read(Vec<Bytes>),
    Messages(Vec<String>),
}

/// Travels in one piece rather than byte by byte.
#[derive(Serialize, Deserialize)]
struct Bytes(#[serde(with = "serde_bytes")] Vec<u8>);

impl From<Bytes> for Vec<u8> {
    fn from(bytes: Bytes) -> Self {
        bytes.0
    }
}

impl Service for DeviceService {
    const NAME: &'static str = "device";
    type Request = Request;
    type Reply = Reply;

    fn handle(&mut self, request: Request) -> Reply {
        Reply(self.answer(request.0))
    }
}

impl DeviceService {
    fn answer(&mut self, ask: Ask) -> Result<Answer, spvhone_job::Error> {
        let device = || self.device.as_ref().expect("an executor opens the device first");
        Ok(match ask {
            Ask::List => Answer::List(devices::list()?),
            Ask::Open(select, validate) => {
                Answer::Open(self.device.insert(devices::open(select, validate)?).info().clone())
            }
            Ask::Supports(requirement) => Answer::Supports(device().supports(&requirement)),
            Ask::Forget => {
                self.slots.clear();
                Answer::Forget(())
            }
            Ask::Prepare(job) => {
                let prepared = device().prepare(&job)?;
                let time = prepared.pipeline_time();
                self.slots.push((prepared, job.written()));
                Answer::Prepare(time)
            }
            Ask::Run(slot) => {
                let prepared = &mut self.slots[slot].0;
                prepared.restore()?;
                let start = ProcessTime::now();
                let frame = prepared.run()?;
                Answer::Run(Sample { cpu: start.elapsed(), frame })
            }
            Ask::Read(slot) => {
                let (prepared, written) = &self.slots[slot];
                Answer::Read(
                    written.iter().map(|&resource| prepared.read(resource).map(Bytes)).collect::<Result<_, _>>()?,
                )
            }
            Ask::Messages => Answer::Messages(device().take_complaints()),
        })
    }
}
