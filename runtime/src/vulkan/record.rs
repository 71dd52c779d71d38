//! A job's Vulkan objects, and the recording of its commands.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use spvhone_job::{self as job, Arguments, Command, Draw, Error, Groups, Job};

use super::descriptors::Sets;
use super::graphics::Framebuffer;
use super::logical::{Owned, Recorder};
use super::memory::Resources;
use super::pipeline::Pipeline;
use super::{Doing, Logical};

/// A pipeline with what all its commands share.
struct Made {
    framebuffer: Option<Framebuffer>,
    pipeline: Pipeline,
    /// From [`Job::layouts`].
    source: job::Pipeline,
}

impl Made {
    fn new(device: &Arc<Logical>, job: &Job, source: job::Pipeline, resources: &Resources) -> Result<Made, Error> {
        let pipeline = Pipeline::new(device, job, &source, vk::PipelineCreateFlags::empty())?;
        let target = pipeline.render_pass.as_ref().zip(source.graphics.as_ref());
        let framebuffer = target.map(|(pass, state)| Framebuffer::new(pass, state, resources)).transpose()?;
        Ok(Made { framebuffer, pipeline, source })
    }
}

/// The descriptors and push constants of one command.
pub struct Bound {
    sets: Sets,
    push_constants: Vec<u8>,
}

pub struct Objects {
    pub device: Arc<Logical>,
    pipelines: Vec<Made>,
    pub(super) resources: Resources,
}

impl Objects {
    pub fn new(device: Arc<Logical>, job: &Job) -> Result<Objects, Error> {
        let resources = Resources::new(&device, job)?;
        let pipelines = job.layouts().into_iter().map(|pipeline| Made::new(&device, job, pipeline, &resources));
        Ok(Objects { pipelines: pipelines.collect::<Result<_, _>>()?, resources, device })
    }

    pub fn pipeline_time(&self) -> Duration {
        self.pipelines.iter().map(|made| made.pipeline.time).sum()
    }

    /// What a pipeline is run with, as one of [`Job::uses`].
    pub fn bound(&self, pipeline: usize, used: &job::Pipeline) -> Result<Bound, Error> {
        let Made { pipeline, source, .. } = &self.pipelines[pipeline];
        // A place that only other commands fill is not used here, and may as well have their descriptors.
        let mut arguments = Arguments::default();
        arguments.bindings = used.bindings.clone();
        let sets = Sets::new(&pipeline.layout, &source.with(&arguments).bindings, &self.resources)?;
        let mut push_constants = used.push_constants.clone();
        self.resources.relocate(&mut push_constants, &used.push_pointers);
        push_constants.resize(source.push_constants.len().next_multiple_of(4), 0);
        Ok(Bound { sets, push_constants })
    }

    fn bind(&self, Recorder { device, buffer }: Recorder, pipeline: usize, Bound { sets, push_constants }: &Bound) {
        let Pipeline { raw, layout, render_pass, .. } = &self.pipelines[pipeline].pipeline;
        let point =
            if render_pass.is_some() { vk::PipelineBindPoint::GRAPHICS } else { vk::PipelineBindPoint::COMPUTE };
        // SAFETY: the sets and push constants were made for this pipeline's layout.
        unsafe {
            device.cmd_bind_pipeline(buffer, point, **raw);
            if !sets.raw.is_empty() {
                device.cmd_bind_descriptor_sets(buffer, point, *layout.raw, 0, &sets.raw, &sets.dynamic_offsets);
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(buffer, *layout.raw, layout.stages, 0, push_constants);
            }
        }
    }

    /// Records one command, then a barrier. Repeats and checkpoints are the caller's.
    pub fn record(&self, recorder: Recorder, command: &Command, bound: Option<&Bound>) {
        if let Some(((pipeline, _), bound)) = command.run().zip(bound) {
            self.bind(recorder, pipeline, bound);
        }
        match *command {
            Command::Dispatch { groups, .. } => self.dispatch(recorder, Groups::Direct(groups)),
            Command::Step(ref step) => self.dispatch(recorder, step.groups),
            Command::Draw(ref draw) => self.draw(recorder, draw),
            Command::Clear { image, level, value } => {
                recorder.clear(&self.resources.images[image], level..level + 1, value)
            }
            Command::Copy { from, to } => recorder.copy(&self.resources, from, to),
            _ => return,
        }
        recorder.barrier();
    }

    fn dispatch(&self, Recorder { device, buffer: commands }: Recorder, groups: Groups) {
        // SAFETY: a compute pipeline is bound, and the counts are within the device's limits.
        unsafe {
            match groups {
                Groups::Direct([x, y, z]) => device.cmd_dispatch(commands, x, y, z),
                Groups::Indirect { buffer, offset } => {
                    device.cmd_dispatch_indirect(commands, *self.resources.buffers[buffer].raw, offset)
                }
                _ => unreachable!("the job's crate has no other kind"),
            }
        }
    }

    fn draw(&self, recorder: Recorder, draw: &Draw) {
        let (Recorder { device, buffer }, made) = (recorder, &self.pipelines[draw.pipeline]);
        let (pass, target) =
            made.pipeline.render_pass.as_ref().zip(made.framebuffer.as_ref()).expect("a graphics pipeline");
        let begin =
            vk::RenderPassBeginInfo::default().render_pass(**pass).framebuffer(*target.raw).render_area(target.area);
        let vertices: Vec<_> = draw.vertex_buffers.iter().map(|&i| *self.resources.buffers[i].raw).collect();
        let attributes = made.source.graphics.iter().flat_map(|state| &state.attributes);
        let offsets: Vec<u64> = attributes.map(|attribute| attribute.offset.into()).collect();
        // SAFETY: the framebuffer and the pipeline were made for this pass, and the draw lies in its buffers.
        unsafe {
            device.cmd_begin_render_pass(buffer, &begin, vk::SubpassContents::INLINE);
            if !vertices.is_empty() {
                device.cmd_bind_vertex_buffers(buffer, 0, &vertices, &offsets);
            }
            match draw.indices {
                Some((indices, width)) => {
                    let index_type = match width {
                        1 => vk::IndexType::UINT8_EXT,
                        2 => vk::IndexType::UINT16,
                        _ => vk::IndexType::UINT32,
                    };
                    device.cmd_bind_index_buffer(buffer, *self.resources.buffers[indices].raw, 0, index_type);
                    device.cmd_draw_indexed(buffer, draw.count, draw.instances, draw.first, 0, draw.first_instance);
                }
                None => device.cmd_draw(buffer, draw.count, draw.instances, draw.first, draw.first_instance),
            }
            device.cmd_end_render_pass(buffer);
        }
    }
}

/// A pair of timestamps for each of some intervals of one submission.
pub struct Timestamps {
    pool: Owned<vk::QueryPool>,
    queries: u32,
}

impl Timestamps {
    pub fn new(device: &Arc<Logical>, intervals: u32) -> Result<Timestamps, Error> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * intervals);
        // SAFETY: the count is not zero.
        let pool = device.own(unsafe { device.raw.create_query_pool(&info, None) })?;
        Ok(Timestamps { pool, queries: info.query_count })
    }

    pub fn reset(&self, recorder: Recorder) {
        // SAFETY: the range is the whole pool.
        unsafe { recorder.device.cmd_reset_query_pool(recorder.buffer, *self.pool, 0, self.queries) }
    }

    /// Times what `record` records, which ends with a barrier.
    pub fn measure(&self, recorder: Recorder, interval: u32, record: impl FnOnce()) {
        let stage = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the query was reset in this command buffer, and is written once.
        let write = |query| unsafe { recorder.device.cmd_write_timestamp(recorder.buffer, stage, *self.pool, query) };
        write(2 * interval);
        // A timestamp does not hold back later work.
        recorder.barrier();
        record();
        write(2 * interval + 1);
    }

    pub fn read(&self) -> Result<Vec<Duration>, Error> {
        let device = &self.pool.device;
        let mut ticks = vec![0u64; self.queries as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: a submission that wrote every query has ended.
        unsafe { device.raw.get_query_pool_results(*self.pool, 0, &mut ticks, flags) }.doing("read timestamps")?;
        let mask = u64::MAX >> (64 - device.physical.queue.timestamp_valid_bits);
        let period = f64::from(device.physical.limits.timestamp_period);
        let nanoseconds = |pair: &[u64]| (pair[1].wrapping_sub(pair[0]) & mask) as f64 * period;
        Ok(ticks.chunks_exact(2).map(|pair| Duration::from_nanos(nanoseconds(pair) as u64)).collect())
    }
}
