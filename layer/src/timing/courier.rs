//! The layer's own command buffers around those of one submission: they reset its queries, and copy out the results.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::prelude::VkResult;
use ash::vk::{self, Handle};

use super::recording::{Log, POOL_SIZE};
use crate::vulkan::{Gpu, HostBuffer};

/// The nanoseconds that a fence is waited for, which follows work that has ended.
const PATIENCE: u64 = 2_000_000_000;

/// A place in a batch.
#[derive(Clone, Copy)]
pub enum Slot {
    /// The application's command buffer with this index.
    Theirs(usize),
    Ours(vk::CommandBuffer),
}

pub struct Courier {
    gpu: Arc<Gpu>,
    pub family: u32,
    pool: vk::CommandPool,
    buffers: Vec<vk::CommandBuffer>,
    /// How many of those are in use.
    used: usize,
    pub fence: vk::Fence,
    pub is_submitted: bool,
    /// Two timestamps for each call of each log. Its last word counts the bytes of those that have arrived.
    pub results: HostBuffer,
    pub logs: Vec<Arc<Log>>,
    copied: u64,
}

impl Courier {
    pub fn new(gpu: &Arc<Gpu>, family: u32, calls: usize) -> VkResult<Courier> {
        let results = HostBuffer::new(gpu, 16 * calls.next_power_of_two().max(256) as u64 + 4)?;
        results.last_word().store(0, Ordering::Relaxed);
        let (pool, buffers, used, fence, is_submitted, logs, copied) = Default::default();
        let mut courier =
            Courier { gpu: gpu.clone(), family, pool, buffers, used, fence, is_submitted, results, logs, copied };
        // SAFETY: the application has a pool of this family.
        unsafe {
            courier.pool =
                gpu.raw.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            courier.fence = gpu.raw.create_fence(&Default::default(), None)?;
        }
        Ok(courier)
    }

    pub fn has_room_for(&self, calls: usize) -> bool {
        self.results.size > 16 * calls as u64
    }

    pub fn has_ended(&self) -> bool {
        u64::from(self.results.last_word().load(Ordering::Acquire)) == self.copied
    }

    fn wait(&mut self) -> VkResult<()> {
        let was_submitted = std::mem::take(&mut self.is_submitted);
        // SAFETY: only the courier's owner uses its fence.
        if was_submitted { unsafe { self.gpu.raw.wait_for_fences(&[self.fence], true, PATIENCE) } } else { Ok(()) }
    }

    pub fn reset(&mut self) -> VkResult<()> {
        self.wait()?;
        self.results.last_word().store(0, Ordering::Relaxed);
        (self.used, self.copied, self.logs) = (0, 0, Vec::new());
        // SAFETY: its submission has ended.
        unsafe {
            self.gpu.raw.reset_command_pool(self.pool, Default::default())?;
            self.gpu.raw.reset_fences(&[self.fence])
        }
    }

    unsafe fn record(&mut self, record: impl FnOnce(&mut Self, vk::CommandBuffer)) -> VkResult<Slot> {
        let gpu = self.gpu.clone();
        if self.used == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
            let buffer = gpu.raw.allocate_command_buffers(&info)?[0];
            let adopt = gpu.set_loader_data.ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
            adopt(gpu.raw.handle(), buffer.as_raw() as usize as *mut _).result()?;
            self.buffers.push(buffer);
        }
        let buffer = self.buffers[self.used];
        self.used += 1;
        gpu.raw.begin_command_buffer(buffer, &Default::default())?;
        record(self, buffer);
        gpu.raw.end_command_buffer(buffer).map(|()| Slot::Ours(buffer))
    }

    /// The order of a batch whose command buffers have these logs.
    ///
    /// Nothing may stand between a suspended render pass and its resumption, so ours stand at the ends, and else only
    /// before a command buffer that runs for the second time.
    pub unsafe fn escort(&mut self, batch: &[Vec<Arc<Log>>]) -> VkResult<Vec<Slot>> {
        let (mut slots, mut start) = (Vec::new(), 0);
        while start < batch.len() {
            let mut seen = rustc_hash::FxHashSet::default();
            let is_new = |logs: &&Vec<Arc<Log>>| {
                logs.first().is_none_or(|log| log.calls.is_empty() && logs.len() == 1 || seen.insert(Arc::as_ptr(log)))
            };
            let end = start + batch[start..].iter().take_while(is_new).count();
            let logs: Vec<_> =
                batch[start..end].iter().flatten().filter(|log| !log.pools.is_empty()).cloned().collect();
            let theirs = (start..end).map(Slot::Theirs);
            if logs.is_empty() {
                slots.extend(theirs);
            } else {
                let pools = logs.iter().flat_map(|log| &log.pools);
                slots.push(self.record(|own, commands| {
                    pools.for_each(|&pool| own.gpu.raw.cmd_reset_query_pool(commands, pool, 0, POOL_SIZE))
                })?);
                slots.extend(theirs);
                slots.push(self.record(|own, commands| own.copy_results(commands, &logs))?);
                self.logs.extend(logs);
            }
            start = end;
        }
        Ok(slots)
    }

    unsafe fn copy_results(&mut self, commands: vk::CommandBuffer, logs: &[Arc<Log>]) {
        let calls = logs.iter().flat_map(|log| &log.calls);
        let queries: Vec<_> = calls.flat_map(|call| call.queries.1.map(|query| (call.queries.0, query))).collect();
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for run in queries.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let ((pool, first), count) = (run[0], run.len() as u32);
            self.gpu.raw.cmd_copy_query_pool_results(
                commands,
                pool,
                first,
                count,
                self.results.raw,
                self.copied,
                8,
                flags,
            );
            self.copied += 8 * u64::from(count);
        }
        self.gpu.barrier(commands, &[]);
        self.gpu.raw.cmd_fill_buffer(commands, self.results.raw, self.results.size - 4, 4, self.copied as u32);
        self.gpu.barrier(commands, &[]);
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        _ = self.wait();
        // SAFETY: the collector keeps a courier until its submission has ended.
        unsafe {
            self.gpu.raw.destroy_fence(self.fence, None);
            self.gpu.raw.destroy_command_pool(self.pool, None);
        }
    }
}
