//! All that the layer keeps for a device, found from any of its dispatchable handles.

use std::sync::{Arc, LazyLock, Mutex};

use ash::vk;
use rustc_hash::FxHashSet;

use crate::capture::resources::Resources;
use crate::capture::sets::Sets;
use crate::shaders::{Module, Program};
use crate::sync::Table;
use crate::timing::{Collector, Queries, Recording};
use crate::vulkan::{Gpu, Instance, raw};

pub static INSTANCES: LazyLock<Table<usize, Arc<Instance>>> = LazyLock::new(Table::default);
pub static DEVICES: LazyLock<Table<usize, Arc<Device>>> = LazyLock::new(Table::default);

pub struct CommandPool {
    /// None if its command buffers cannot be timed.
    pub family: Option<u32>,
    pub buffers: Mutex<FxHashSet<vk::CommandBuffer>>,
}

pub struct Device {
    pub gpu: Arc<Gpu>,
    pub modules: Table<vk::ShaderModule, Arc<Module>>,
    /// Only where calls are timed.
    pub pipelines: Table<vk::Pipeline, Arc<Program>>,
    pub objects: Table<vk::ShaderEXT, Arc<Program>>,
    pub pools: Table<vk::CommandPool, Arc<CommandPool>>,
    pub recordings: Table<vk::CommandBuffer, Arc<Mutex<Recording>>>,
    pub queries: Arc<Queries>,
    pub collector: Arc<Collector>,
    /// Only in a capture.
    pub resources: Resources,
    pub sets: Sets,
}

impl Device {
    pub fn new(gpu: Gpu) -> Device {
        let gpu = Arc::new(gpu);
        let (modules, pipelines, objects, pools, recordings, resources, sets) = Default::default();
        let (queries, collector) = (Queries::new(&gpu), Collector::new(&gpu));
        Device { gpu, modules, pipelines, objects, pools, recordings, queries, collector, resources, sets }
    }

    /// The owner of a device, a queue or a command buffer.
    pub unsafe fn of(handle: impl vk::Handle) -> Arc<Device> {
        DEVICES.get(raw::dispatch_key(handle)).expect("only a device that the layer created hands out its hooks")
    }
}
