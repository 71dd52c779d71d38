//! What the layer knows of a command buffer, and what it adds to one.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;

use crate::capture::{Bound, Snapshot};
use crate::journal;
use crate::shaders::{Kind, Program};
use crate::sync::lock;
use crate::vulkan::Gpu;

/// The queries of one pool.
pub const POOL_SIZE: u32 = 128;

/// A device's query pools that no command buffer has.
pub struct Queries {
    gpu: Arc<Gpu>,
    free: Mutex<Vec<vk::QueryPool>>,
    /// The most views of any render pass so far. A timestamp in it takes a query for each.
    pub views: AtomicU32,
}

impl Queries {
    pub fn new(gpu: &Arc<Gpu>) -> Arc<Queries> {
        Arc::new(Queries { gpu: gpu.clone(), free: Mutex::default(), views: AtomicU32::new(1) })
    }

    fn take(&self) -> Option<vk::QueryPool> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(POOL_SIZE);
        // SAFETY: the count is not zero.
        lock(&self.free).pop().or_else(|| unsafe { self.gpu.raw.create_query_pool(&info, None) }.ok())
    }
}

impl Drop for Queries {
    fn drop(&mut self) {
        // SAFETY: a log gives its pools back only when no submission has it.
        lock(&self.free).drain(..).for_each(|pool| unsafe { self.gpu.raw.destroy_query_pool(pool, None) });
    }
}

pub struct Call {
    pub program: Arc<Program>,
    /// The key of its push constants and groups, in a capture.
    pub work: u64,
    /// Its pool, and its queries before and after.
    pub queries: (vk::QueryPool, [u32; 2]),
}

/// What one recording of a command buffer holds.
pub struct Log {
    queries: Arc<Queries>,
    pub pools: Vec<vk::QueryPool>,
    /// How many queries of the last pool are taken.
    taken: u32,
    pub calls: Vec<Call>,
    pub snapshots: Vec<Arc<Snapshot>>,
    /// The secondary command buffers that it runs.
    pub children: Vec<Arc<Log>>,
}

impl Log {
    /// Itself and those that it runs, once for each time.
    pub fn with_children(self: &Arc<Self>) -> Vec<Arc<Log>> {
        std::iter::once(self.clone()).chain(self.children.iter().flat_map(Log::with_children)).collect()
    }

    fn reserve(&mut self, views: u32) -> Option<(vk::QueryPool, [u32; 2])> {
        if self.pools.is_empty() || self.taken + 2 * views > POOL_SIZE {
            self.pools.push(self.queries.take()?);
            self.taken = 0;
        }
        self.taken += 2 * views;
        Some((*self.pools.last()?, [self.taken - 2 * views, self.taken - views]))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        lock(&self.queries.free).append(&mut self.pools);
    }
}

#[derive(Default)]
pub struct Recording {
    /// Of its pool. None if that is protected, or its queues have no timestamps.
    pub family: Option<u32>,
    pub is_secondary: bool,
    /// Whether one primary command buffer may run it several times, with no chance to reset its queries between.
    may_repeat: bool,
    /// Differs for each recording of any command buffer.
    pub serial: u64,
    /// By [`Kind`].
    pub programs: [Option<Arc<Program>>; 3],
    /// The shader object of each graphics stage.
    pub objects: Vec<(vk::ShaderStageFlags, Arc<Program>)>,
    pub bound: Bound,
    pub log: Option<Log>,
    /// The log, once the recording has ended.
    pub ended: Option<Arc<Log>>,
}

impl Recording {
    pub fn new(family: Option<u32>, is_secondary: bool) -> Recording {
        Recording { family, is_secondary, ..Recording::default() }
    }

    pub fn reset(&mut self) {
        *self = Recording::new(self.family, self.is_secondary);
    }

    pub fn begin(&mut self, queries: &Arc<Queries>, flags: vk::CommandBufferUsageFlags) {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        self.reset();
        self.serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        self.may_repeat = self.is_secondary && flags.contains(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        let (pools, calls, snapshots, children) = Default::default();
        self.log = self.family.map(|_| Log { queries: queries.clone(), pools, taken: 0, calls, snapshots, children });
    }

    /// What the next call of this kind runs.
    pub fn program(&mut self, kind: Kind) -> Arc<Program> {
        let objects = self.objects.iter().filter(|_| kind == Kind::Graphics);
        let stages = objects.flat_map(|(_, object)| object.stages.iter().cloned());
        self.programs[kind as usize].get_or_insert_with(|| Program::new(kind, stages.collect(), false)).clone()
    }

    /// Writes the timestamp before a call, and returns the query for the one after it.
    pub unsafe fn start(
        &mut self,
        commands: vk::CommandBuffer,
        program: Arc<Program>,
        work: u64,
    ) -> Option<(vk::QueryPool, u32)> {
        let (log, is_draw) = (self.log.as_mut()?, program.kind == Kind::Graphics);
        if self.may_repeat && is_draw {
            journal::note("draws in secondary command buffers with SIMULTANEOUS_USE are not timed");
            return None;
        }
        let queries @ (pool, [before, after]) =
            log.reserve(if is_draw { log.queries.views.load(Ordering::Relaxed) } else { 1 })?;
        let device = &log.queries.gpu.raw;
        if self.may_repeat {
            device.cmd_reset_query_pool(commands, pool, before, 2);
        }
        device.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, before);
        log.calls.push(Call { program, work, queries });
        Some((pool, after))
    }
}
