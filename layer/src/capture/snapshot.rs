//! Copies of all that a dispatch can reach, from before and after it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use spvhone_job::capture::{self, Blobs, Dispatch};
use spvhone_job::{Command, Resource};

use super::bound::{Bound, Groups};
use super::plan::Plan;
use super::pointers;
use super::resources::Resources;
use super::wanted::Claim;
use crate::journal::{self, Event, SETTINGS};
use crate::shaders::Program;
use crate::sync::lock;
use crate::vulkan::{Gpu, HostBuffer};

/// The most host memory that the snapshots of one process hold at a time.
const MAX_HELD: u64 = 4 << 30;
static HELD: AtomicU64 = AtomicU64::new(0);

/// How long a second submission waits for the first one's copies to be read. Only a first that waits for the second
/// could take so long.
const PATIENCE: Duration = Duration::from_secs(60);

static BLOBS: LazyLock<Option<Mutex<Blobs>>> = LazyLock::new(|| {
    Some(Mutex::new(Blobs::new(SETTINGS.capture.clone()?, SETTINGS.capture_size.unwrap_or(u64::MAX))))
});

#[derive(Clone, Copy, PartialEq)]
enum State {
    Recorded,
    Submitted,
    /// Stored, or given up.
    Done,
}

/// One copy into the staging buffer.
struct Piece {
    resource: Resource,
    is_after: bool,
    /// For a buffer, its range and the offset in that range's buffer. For an image, its level.
    source: (usize, u64),
    at: u64,
    size: u64,
}

pub struct Snapshot {
    gpu: Arc<Gpu>,
    claim: Claim,
    plan: Plan,
    pieces: Vec<Piece>,
    /// It starts with the counts of an indirect dispatch.
    staging: HostBuffer,
    state: Mutex<State>,
    is_done: Condvar,
}

fn pieces(plan: &Plan) -> (Vec<Piece>, u64) {
    let (mut pieces, mut end) = (Vec::new(), 16u64);
    let mut add = |resource, is_writable: bool, source, size: u64, alignment: u64| {
        for is_after in [false, true].into_iter().take(1 + usize::from(is_writable)) {
            let at = end.next_multiple_of(alignment);
            pieces.push(Piece { resource, is_after, source, at, size });
            end = at + size;
        }
    };
    for (index, region) in plan.regions.iter().enumerate() {
        for &(range, offset, size) in &region.parts {
            add(Resource::Buffer(index), region.is_writable, (range, offset), size, 4);
        }
    }
    for (index, part) in plan.parts.iter().enumerate() {
        let texel = part.shape.format.element().stride as u64;
        for level in 0..part.shape.levels {
            add(
                Resource::Image(index),
                part.is_writable,
                (level as usize, 0),
                part.shape.level_texels(level) * texel,
                4 * texel,
            );
        }
    }
    (pieces, end)
}

impl Snapshot {
    /// Says in the journal why there is none, if so.
    pub fn new(
        gpu: &Arc<Gpu>,
        resources: &Resources,
        claim: Claim,
        program: &Program,
        bound: &Bound,
        groups: Groups,
    ) -> Option<Arc<Snapshot>> {
        let work = claim.work;
        let make = || {
            let plan = Plan::new(gpu, resources, program, bound, groups)?;
            let (pieces, size) = pieces(&plan);
            if size > capture::MAX_DISPATCH_BYTES {
                return Err(format!("it can reach more than {} MiB", capture::MAX_DISPATCH_BYTES >> 20));
            }
            if HELD.load(Ordering::Relaxed) + size > MAX_HELD {
                // A later one may find room.
                claim.give_back();
                return Err(format!("copies of other dispatches already took {} GiB", MAX_HELD >> 30));
            }
            let staging =
                HostBuffer::new(gpu, size).map_err(|error| format!("there is no memory for its copies: {error:?}"))?;
            HELD.fetch_add(size, Ordering::Relaxed);
            let state = Mutex::new(State::Recorded);
            Ok(Arc::new(Snapshot { gpu: gpu.clone(), claim, plan, pieces, staging, state, is_done: Condvar::new() }))
        };
        make().map_err(|reason: String| journal::write([Event::Missed(work, reason)])).ok()
    }

    /// Records the copies of one side, between barriers.
    pub unsafe fn copy(&self, commands: vk::CommandBuffer, is_after: bool) {
        let (gpu, plan, to) = (&self.gpu, &self.plan, self.staging.raw);
        let copy = |from, src_offset, dst_offset, size| {
            gpu.raw.cmd_copy_buffer(commands, from, to, &[vk::BufferCopy { src_offset, dst_offset, size }])
        };
        gpu.barrier(commands, &[]);
        plan.counts
            .iter()
            .filter(|_| !is_after)
            .for_each(|counts| copy(counts.buffer.raw, counts.offset, 0, counts.size));
        let wanted: Vec<_> = self.pieces.iter().filter(|piece| piece.is_after == is_after).collect();
        for pieces in wanted.chunk_by(|a, b| a.resource == b.resource) {
            let Resource::Image(index) = pieces[0].resource else {
                pieces.iter().for_each(|piece| {
                    copy(plan.ranges[piece.source.0].buffer.raw, piece.source.1, piece.at, piece.size)
                });
                continue;
            };
            let part = &plan.parts[index];
            let (own, source) = (part.layout, part.source_layout());
            let regions: Vec<_> = pieces.iter().map(|piece| part.region(piece.source.0 as u32, piece.at)).collect();
            let change = |from, to| (from != to).then(|| gpu.barrier(commands, &[part.transition(from, to)]));
            change(own, source);
            gpu.raw.cmd_copy_image_to_buffer(commands, part.image.raw, source, to, &regions);
            change(source, own);
        }
        gpu.barrier(commands, &[]);
    }

    /// To be called before its commands are submitted. Only the first submission is stored.
    pub fn before_submission(&self) {
        let waited = self.is_done.wait_timeout_while(lock(&self.state), PATIENCE, |state| *state == State::Submitted);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let has_changed = || self.plan.versions.iter().any(|(set, binding, version)| set.version(*binding) != *version);
        let problem = match *state {
            State::Done => return,
            State::Submitted => "it was submitted again before it had run",
            State::Recorded if has_changed() => "its descriptors were updated after it was recorded",
            State::Recorded => return *state = State::Submitted,
        };
        *state = State::Done;
        journal::write([Event::Missed(self.claim.work, problem.into())]);
    }

    /// To be called once that submission has ended, and said whether it ran.
    pub unsafe fn after_submission(&self, has_run: bool) {
        let mut state = lock(&self.state);
        let is_first = std::mem::replace(&mut *state, State::Done) == State::Submitted;
        let dispatch = (is_first && has_run).then(|| journal::guard(|| self.read())).flatten();
        drop(state);
        self.is_done.notify_all();
        if let Some(dispatch) = dispatch {
            let work = self.claim.work;
            journal::write([self
                .store(dispatch)
                .map_or_else(|reason| Event::Missed(work, reason), |file| Event::Captured(work, file))]);
        }
    }

    unsafe fn read(&self) -> Dispatch {
        let (bytes, mut dispatch) =
            (self.staging.bytes(), Dispatch { job: self.plan.job.clone(), ..Default::default() });
        (dispatch.origin.device, dispatch.origin.subgroup_size) = (self.gpu.name.clone(), self.gpu.subgroup_size);
        for &Piece { resource, is_after, at, size, .. } in &self.pieces {
            let contents = match resource {
                _ if is_after => dispatch.outputs.entry(resource).or_default(),
                Resource::Buffer(index) => &mut dispatch.job.buffers[index].data,
                Resource::Image(index) => &mut dispatch.job.images[index].data,
            };
            if let (Resource::Buffer(index), true) = (resource, contents.is_empty()) {
                contents.resize(self.plan.regions[index].padding as usize, 0);
            }
            contents.extend(&bytes[at as usize..][..size as usize]);
        }
        if let (Some(_), Command::Dispatch { groups, .. }) = (&self.plan.counts, &mut dispatch.job.commands[0]) {
            *groups = bytemuck::pod_read_unaligned(&bytes[..12]);
        }
        dispatch
    }

    /// Returns the file's name.
    fn store(&self, mut dispatch: Dispatch) -> Result<String, String> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        pointers::follow(&mut dispatch, &self.plan.regions);
        dispatch.outputs.retain(|&resource, after| after != dispatch.job.data(resource));
        if dispatch.outputs.is_empty() {
            return Err("it changed no memory".into());
        }
        spvhone_job::check::job(&dispatch.job).map_err(|cause| format!("it makes no valid job: {cause}"))?;
        let [pipeline, work] = self.claim.work;
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let name = format!("{pipeline:016x}-{work:016x}-{process}-{count}.{}", capture::ENDING);
        dispatch.store(&mut lock(BLOBS.as_ref().ok_or("SPVHONE_CAPTURE names no folder")?), &name)?;
        Ok(name)
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        HELD.fetch_sub(self.staging.size, Ordering::Relaxed);
        if *lock(&self.state) == State::Recorded {
            self.claim.give_back();
        }
    }
}
