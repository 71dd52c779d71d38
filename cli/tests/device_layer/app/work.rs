//! The plain way to run the kernel, in steps that another way replaces one at a time.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type, ShaderStageFlags as Stages};
use spvhone_frontend::{SourceOptions, TargetEnv};

use super::MARK;
use super::gpu::{Buffer, Gpu};

const START: u32 = 1000;
const ENTRIES: &[vk::SpecializationMapEntry] = &[vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];

pub fn source() -> [u32; 64] {
    std::array::from_fn(|i| i as u32 + 1)
}

pub fn compile(name: &str, text: &str, define: &str) -> Vec<u32> {
    let mut options = SourceOptions::default();
    (options.defines, options.target_env) = (vec![(define.into(), "1".into())], Some(TargetEnv::Vulkan1_2));
    spvhone_frontend::compile(name.as_ref(), text.as_bytes(), &options).unwrap().words
}

pub struct Work {
    pub gpu: Arc<Gpu>,
    pub name: &'static str,
    /// The way's own, and the value of the spec constant.
    number: u32,
    /// The results stand at its start.
    pub output: Buffer,
    pub input: Buffer,
    pub pool: vk::CommandPool,
    pub set_layout: vk::DescriptorSetLayout,
    pub layout: vk::PipelineLayout,
    /// Null if the descriptors come another way.
    pub set: vk::DescriptorSet,
    pub offsets: Vec<u32>,
    pub point: vk::PipelineBindPoint,
    /// Null until it is needed.
    pub pipeline: vk::Pipeline,
    pub define: &'static str,
    pub link: u64,
}

impl Work {
    pub unsafe fn new(gpu: Arc<Gpu>, name: &'static str, number: u32) -> Work {
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let (output, input) = (gpu.buffer(Usage::STORAGE_BUFFER), gpu.buffer(usage));
        input.write(0, &source());
        let pool = gpu.raw.create_command_pool(&Default::default(), None).unwrap();
        let (set_layout, layout, set, offsets, pipeline, link) = Default::default();
        let (point, define) = (vk::PipelineBindPoint::COMPUTE, "PLAIN");
        let mut work = Work {
            gpu,
            name,
            number,
            output,
            input,
            pool,
            set_layout,
            layout,
            set,
            offsets,
            point,
            pipeline,
            define,
            link,
        };
        work.lay_out(Type::STORAGE_BUFFER, 1, Default::default());
        work.write(work.descriptor(1, Type::STORAGE_BUFFER).buffer_info(&input.range(0, vk::WHOLE_SIZE)));
        work
    }

    pub unsafe fn is_right(&self) -> bool {
        self.output.read(0) == source().map(|word| (START + 3 * word * self.number) ^ MARK)
    }

    pub fn push_ranges() -> [vk::PushConstantRange; 1] {
        [vk::PushConstantRange { stage_flags: Stages::ALL, offset: 0, size: 12 }]
    }

    /// Makes the layouts for this kind of input, and if they are ordinary, a set with the output in it.
    pub unsafe fn lay_out(&mut self, input: Type, count: u32, flags: vk::DescriptorSetLayoutCreateFlags) {
        let (raw, kinds) = (&self.gpu.raw, [(0, Type::STORAGE_BUFFER, 1), (1, input, count)]);
        let bindings = kinds.map(|(binding, kind, count)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(Stages::ALL);
            binding.descriptor_type(kind).descriptor_count(count)
        });
        let info = vk::DescriptorSetLayoutCreateInfo::default().flags(flags).bindings(&bindings);
        let (layouts, ranges) = ([raw.create_descriptor_set_layout(&info, None).unwrap()], Self::push_ranges());
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
        (self.set_layout, self.layout) = (layouts[0], raw.create_pipeline_layout(&info, None).unwrap());
        self.set = vk::DescriptorSet::null();
        if flags.is_empty() {
            let sizes = kinds.map(|(_, ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
            let mut inline =
                vk::DescriptorPoolInlineUniformBlockCreateInfo::default().max_inline_uniform_block_bindings(1);
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes).push_next(&mut inline);
            let pool = raw.create_descriptor_pool(&info, None).unwrap();
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            self.set = raw.allocate_descriptor_sets(&info).unwrap()[0];
            self.write(self.descriptor(0, Type::STORAGE_BUFFER).buffer_info(&self.output.range(0, 1024)));
        }
    }

    pub fn descriptor<'a>(&self, binding: u32, kind: Type) -> vk::WriteDescriptorSet<'a> {
        vk::WriteDescriptorSet::default().dst_set(self.set).dst_binding(binding).descriptor_type(kind)
    }

    pub unsafe fn write(&self, descriptor: vk::WriteDescriptorSet) {
        self.gpu.raw.update_descriptor_sets(&[descriptor], &[]);
    }

    pub fn kernel(&self, ending: &str) -> Vec<u32> {
        let define = std::env::var("APP_DEFINE").unwrap_or(self.define.into());
        compile(&format!("kernel.{ending}"), include_str!("kernel.glsl"), &define)
    }

    pub fn constants(&self) -> &'static vk::SpecializationInfo<'static> {
        let data = self.number.to_ne_bytes().to_vec().leak();
        Box::leak(vk::SpecializationInfo::default().map_entries(ENTRIES).data(data).into())
    }

    pub unsafe fn stage(&self, stage: Stages, words: &[u32]) -> vk::PipelineShaderStageCreateInfo<'static> {
        let module =
            self.gpu.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None).unwrap();
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        info.specialization_info(self.constants())
    }

    /// Makes two in one call, and keeps the second.
    pub unsafe fn compute_pipeline(&mut self, flags: vk::PipelineCreateFlags) {
        let (raw, stage) = (&self.gpu.raw, self.stage(Stages::COMPUTE, &self.kernel("comp")));
        let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout);
        let cache = raw.create_pipeline_cache(&Default::default(), None).unwrap();
        let made = raw.create_compute_pipelines(cache, &[info; 2], None).unwrap();
        raw.destroy_pipeline(made[0], None);
        raw.destroy_shader_module(stage.module, None);
        self.adopt(made[1]);
    }

    pub unsafe fn adopt(&mut self, pipeline: vk::Pipeline) {
        self.gpu.name(pipeline, self.name);
        self.pipeline = pipeline;
    }

    pub unsafe fn record(
        &self,
        level: vk::CommandBufferLevel,
        fill: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        let (raw, inherited) = (&self.gpu.raw, Default::default());
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(self.pool).level(level).command_buffer_count(1);
        let commands = raw.allocate_command_buffers(&info).unwrap()[0];
        raw.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default().inheritance_info(&inherited))
            .unwrap();
        fill(commands);
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        raw.cmd_pipeline_barrier(commands, all, all | host, Default::default(), &[barrier], &[], &[]);
        raw.end_command_buffer(commands).unwrap();
        commands
    }

    pub unsafe fn bind(&self, commands: vk::CommandBuffer) {
        let raw = &self.gpu.raw;
        if self.pipeline != vk::Pipeline::null() {
            raw.cmd_bind_pipeline(commands, self.point, self.pipeline);
        }
        if self.set != vk::DescriptorSet::null() {
            raw.cmd_bind_descriptor_sets(commands, self.point, self.layout, 0, &[self.set], &self.offsets);
        }
        raw.cmd_push_constants(commands, self.layout, Stages::ALL, 8, &START.to_ne_bytes());
        raw.cmd_push_constants(commands, self.layout, Stages::ALL, 0, &self.link.to_ne_bytes());
    }

    pub unsafe fn dispatch(&self, commands: vk::CommandBuffer) {
        self.gpu.raw.cmd_dispatch(commands, 4, 1, 1);
    }

    /// And waits for it.
    pub unsafe fn submit(&self, commands: vk::CommandBuffer) {
        let (raw, commands) = (&self.gpu.raw, [commands]);
        let fence = raw.create_fence(&Default::default(), None).unwrap();
        let batch = vk::SubmitInfo::default().command_buffers(&commands);
        raw.queue_submit(*self.gpu.queue.lock().unwrap(), &[batch], fence).unwrap();
        raw.wait_for_fences(&[fence], true, u64::MAX).unwrap();
    }

    pub unsafe fn prepare(
        &mut self,
        level: vk::CommandBufferLevel,
        call: impl FnOnce(&Self, vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        if self.pipeline == vk::Pipeline::null() {
            self.compute_pipeline(Default::default());
        }
        self.record(level, |commands| {
            self.bind(commands);
            call(self, commands);
        })
    }

    pub unsafe fn run(&mut self, call: unsafe fn(&Self, vk::CommandBuffer)) {
        self.run_with(|work, commands| call(work, commands));
    }

    pub unsafe fn run_with(&mut self, call: impl FnOnce(&Self, vk::CommandBuffer)) {
        let commands = self.prepare(vk::CommandBufferLevel::PRIMARY, call);
        self.submit(commands);
        self.gpu.raw.destroy_command_pool(self.pool, None);
    }
}
