//! The thread that waits for a device's submissions, and reads what they left.
//!
//! It never calls Vulkan, and only watches mapped memory. An application may exit as soon as its own work has ended, and
//! the exit handlers of the driver and of other layers may then run before ours.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use super::courier::Courier;
use super::tally::Tally;
use crate::journal;
use crate::sync::lock;
use crate::vulkan::Gpu;

/// The pause between two looks at running work, and between two at none.
const PAUSES: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(100)];

/// How long the end of a process waits for work that is still running.
const LAST_WAIT: Duration = Duration::from_secs(2);

static ALL: Mutex<Vec<Weak<Collector>>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Work {
    pending: VecDeque<(vk::Queue, Courier)>,
    /// Read, and not yet reset.
    spent: Vec<Courier>,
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
        let mut spent = std::mem::take(&mut lock(&self.work).spent);
        spent.retain_mut(|courier| courier.reset().is_ok());
        let mut work = lock(&self.work);
        work.free.append(&mut spent);
        let found = work.free.iter().position(|free| free.family == family && free.has_room_for(calls));
        found.map(|index| work.free.swap_remove(index)).map_or_else(|| Courier::new(&self.gpu, family, calls), Ok)
    }

    /// Takes a courier whose fence has been submitted.
    pub fn expect(self: &Arc<Self>, queue: vk::Queue, mut courier: Courier) {
        courier.is_submitted = true;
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
            tally.flush_if_due();
            let mut work = lock(&self.work);
            // A queue's submissions end in their order, so a pipeline's first call is seen first.
            let ended = work.pending.iter().position(|(_, courier)| courier.has_ended());
            if let Some((queue, courier)) = ended.and_then(|index| work.pending.remove(index)) {
                drop(work);
                journal::guard(|| Self::read(&mut tally, queue, &courier));
                lock(&self.work).spent.push(courier);
            } else if work.deadline.is_some_and(|deadline| work.pending.is_empty() || Instant::now() > deadline) {
                if !work.pending.is_empty() {
                    journal::note("work that was still running when the process ended is not counted");
                }
                break;
            } else {
                let pause = PAUSES[usize::from(work.pending.is_empty())];
                drop(self.has_work.wait_timeout(work, pause));
            }
        }
        tally.flush();
    }

    fn read(tally: &mut Tally, queue: vk::Queue, courier: &Courier) {
        // SAFETY: the submission has ended, and made the results visible to the host.
        unsafe {
            tally.add(queue, courier);
            for snapshot in courier.logs.iter().flat_map(|log| &log.snapshots) {
                // Storing is slow, and the process may be killed meanwhile.
                tally.flush_if_due();
                snapshot.after_submission(true);
            }
        }
    }
}
