//! The thread that waits for a device's submissions, and reads what they left.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use super::courier::Courier;
use super::tally::Tally;
use crate::journal;
use crate::sync::lock;
use crate::vulkan::Gpu;

/// How long one submission is waited for before those of other queues are looked at.
const TURN: Duration = Duration::from_millis(20);

/// How long the end of a process waits for work that is still running.
const LAST_WAIT: Duration = Duration::from_secs(2);

static ALL: Mutex<Vec<Weak<Collector>>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Work {
    pending: VecDeque<(vk::Queue, Courier)>,
    free: Vec<Courier>,
    /// Set when the thread is to end.
    deadline: Option<Instant>,
}

pub struct Collector {
    gpu: Arc<Gpu>,
    work: Mutex<Work>,
    has_work: Condvar,
    /// Started by the first submission.
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// Reads all that has run on any device.
pub fn finish_all() {
    let all = lock(&ALL).clone();
    all.iter().filter_map(Weak::upgrade).for_each(|collector| collector.finish());
    super::tally::flush_frames();
}

impl Collector {
    pub fn new(gpu: &Arc<Gpu>) -> Arc<Collector> {
        let collector = Arc::new(Collector {
            gpu: gpu.clone(),
            work: Mutex::default(),
            has_work: Condvar::new(),
            thread: Mutex::default(),
        });
        lock(&ALL).push(Arc::downgrade(&collector));
        collector
    }

    /// One with room for this many calls.
    pub fn courier(&self, family: u32, calls: usize) -> VkResult<Courier> {
        let mut work = lock(&self.work);
        let found = work.free.iter().position(|free| free.family == family && free.results.size >= 16 * calls as u64);
        found.map(|index| work.free.swap_remove(index)).map_or_else(|| Courier::new(&self.gpu, family, calls), Ok)
    }

    /// Takes a courier whose fence has been submitted.
    pub fn expect(self: &Arc<Self>, queue: vk::Queue, courier: Courier) {
        lock(&self.work).pending.push_back((queue, courier));
        self.has_work.notify_one();
        let (mut thread, own) = (lock(&self.thread), self.clone());
        if thread.is_none() && lock(&self.work).deadline.is_none() {
            let started = std::thread::Builder::new().name("spvhone".into()).spawn(move || own.collect());
            *thread =
                started.map_err(|error| journal::note(format!("nothing is timed, as no thread starts: {error}"))).ok();
        }
    }

    pub fn finish(&self) {
        lock(&self.work).deadline.get_or_insert(Instant::now() + LAST_WAIT);
        self.has_work.notify_one();
        let thread = lock(&self.thread).take();
        thread.into_iter().for_each(|thread| _ = thread.join());
    }

    fn collect(&self) {
        let mut tally = Tally::new(&self.gpu);
        loop {
            let is_idle = |work: &mut Work| work.pending.is_empty() && work.deadline.is_none();
            let waited = self.has_work.wait_timeout_while(lock(&self.work), 5 * TURN, is_idle);
            let (mut work, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (next, deadline) = (work.pending.pop_front(), work.deadline);
            drop(work);
            tally.flush_if_due();
            let Some((queue, courier)) = next else { if deadline.is_some() { break } else { continue } };
            // SAFETY: the fence was submitted, and only this thread has the courier.
            match unsafe { self.gpu.raw.wait_for_fences(&[courier.fence], true, TURN.as_nanos() as u64) } {
                Err(vk::Result::TIMEOUT) if deadline.is_some_and(|deadline| Instant::now() > deadline) => {
                    journal::note("work that was still running when the process ended is not counted");
                    lock(&self.work).pending.push_back((queue, courier));
                    break;
                }
                // A queue's own submissions keep their order, so that a pipeline's first call is seen first.
                Err(vk::Result::TIMEOUT) => {
                    let mut work = lock(&self.work);
                    work.pending.push_front((queue, courier));
                    work.pending.make_contiguous().sort_by_key(|(other, _)| *other == queue);
                }
                ended => _ = journal::guard(|| self.read(&mut tally, queue, courier, ended.is_ok())),
            }
        }
        tally.flush();
    }

    fn read(&self, tally: &mut Tally, queue: vk::Queue, mut courier: Courier, has_run: bool) {
        // SAFETY: the submission has ended, and its last command made the results visible to the host.
        unsafe {
            if has_run {
                tally.add(queue, &courier);
            }
            for snapshot in courier.logs.iter().flat_map(|log| &log.snapshots) {
                // Storing is slow, and the process may be killed meanwhile.
                tally.flush_if_due();
                snapshot.after_submission(has_run);
            }
            if courier.reset().is_ok() {
                lock(&self.work).free.push(courier);
            }
        }
    }
}
