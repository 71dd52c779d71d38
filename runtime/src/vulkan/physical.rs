//! What a physical device offers, and what to enable on it for a requirement.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::vk;
use spirv::Capability;
use spvhone_job::registry::{Enabler, Features, MAX_MEMBERS, REGISTRY, properties};
use spvhone_job::{DeviceInfo, DeviceKind, Error, Format, Requirement, SubgroupSize};

use super::instance::{NEWEST_MINOR, names};
use super::{Doing, Instance};

/// Any feature structure: they are all a header and booleans. This covers those newer than `ash` too.
#[repr(C)]
pub(super) struct FeatureBlock {
    pub s_type: i32,
    pub next: *mut c_void,
    pub members: [vk::Bool32; MAX_MEMBERS],
}

impl FeatureBlock {
    /// Type 0 gives `VkPhysicalDeviceFeatures2`.
    pub fn new(s_type: i32) -> Self {
        let s_type = if s_type == 0 { vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw() } else { s_type };
        FeatureBlock { s_type, next: std::ptr::null_mut(), members: [0; MAX_MEMBERS] }
    }
}

/// What a logical device is created with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Enabled {
    pub extensions: BTreeSet<String>,
    /// The structure's type, the member's index and its name.
    pub features: BTreeSet<(i32, usize, &'static str)>,
}

impl Enabled {
    pub fn includes(&self, other: &Enabled) -> bool {
        self.extensions.is_superset(&other.extensions) && self.features.is_superset(&other.features)
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.features.iter().any(|feature| feature.2 == name)
    }
}

pub struct Physical {
    pub instance: Arc<Instance>,
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    /// The Vulkan 1.x in use.
    pub minor: u32,
    pub queue_family: u32,
    pub queue: vk::QueueFamilyProperties,
    /// The least and greatest size that can be required.
    pub subgroup_sizes: [u32; 2],
    /// The most subgroups of a workgroup whose subgroup size is required.
    pub workgroup_subgroups: u32,
    pub subgroup_size_stages: vk::ShaderStageFlags,
    extensions: Vec<String>,
    /// The [`Requirement::Property`] names that hold.
    properties: Vec<&'static str>,
}

fn text(string: Result<&CStr, impl Sized>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}

/// What the core properties say of a device.
fn describe(core: &vk::PhysicalDeviceProperties) -> DeviceInfo {
    let (mut info, l) = (DeviceInfo::default(), &core.limits);
    (info.name, info.vendor_id) = (text(core.device_name_as_c_str()), core.vendor_id);
    info.kind = match core.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
        vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
        vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    info.vulkan = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|f| f(core.api_version));
    let limits = &mut info.limits;
    (limits.groups, limits.invocations) = (l.max_compute_work_group_count, l.max_compute_work_group_invocations);
    (limits.shared_memory, limits.push_constants) = (l.max_compute_shared_memory_size, l.max_push_constants_size);
    (limits.storage_range, limits.uniform_range) = (l.max_storage_buffer_range, l.max_uniform_buffer_range);
    limits.image_sides =
        [l.max_image_dimension1_d, l.max_image_dimension2_d, l.max_image_dimension3_d, l.max_image_dimension_cube];
    (limits.image_layers, limits.texels) = (l.max_image_array_layers, l.max_texel_buffer_elements);
    limits.frame = [l.max_framebuffer_width, l.max_framebuffer_height];
    info
}

impl Physical {
    /// The devices with Vulkan 1.1 and a compute queue.
    pub fn list(instance: &Arc<Instance>) -> Result<Vec<Physical>, Error> {
        // SAFETY: a query on a live instance.
        let all = unsafe { instance.raw.enumerate_physical_devices() }
            .map_err(|error| Error::NoDriver(format!("no driver found a device ({error:?})")))?;
        let mut devices = Vec::new();
        for raw in all {
            devices.extend(Physical::new(instance, raw, devices.len())?);
        }
        if devices.is_empty() {
            return Err(Error::NoDriver("no driver offers a device with Vulkan 1.1 or later".into()));
        }
        Ok(devices)
    }

    fn new(instance: &Arc<Instance>, raw: vk::PhysicalDevice, index: usize) -> Result<Option<Physical>, Error> {
        // SAFETY: queries on a device of this instance.
        let (core, families, extensions) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                names(&instance.raw.enumerate_device_extension_properties(raw).doing("list its extensions")?),
            )
        };
        let minor = vk::api_version_minor(core.api_version).min(NEWEST_MINOR);
        let family = |flags| families.iter().position(|family| family.queue_flags.contains(flags));
        let family = family(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS).or(family(vk::QueueFlags::COMPUTE));
        let (Some(family), 1..) = (family, minor) else { return Ok(None) };

        let has = |name: &str, core: u32| minor >= core || extensions.iter().any(|extension| extension == name);
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        if has("VK_KHR_driver_properties", 2) {
            chain = chain.push_next(&mut driver);
        }
        if has("VK_KHR_shader_float_controls", 2) {
            chain = chain.push_next(&mut floats);
        }
        if has("VK_EXT_subgroup_size_control", 3) {
            chain = chain.push_next(&mut sizes);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };

        let limits = core.limits;
        let driver = format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str()));
        let mut info = describe(&core);
        (info.index, info.subgroup_size) = (index, subgroup.subgroup_size);
        info.driver = if driver == " " { format!("version {:#x}", core.driver_version) } else { driver.trim().into() };
        info.timestamps = families[family].timestamp_valid_bits != 0;
        Ok(Some(Physical {
            instance: instance.clone(),
            raw,
            info,
            limits,
            minor,
            queue_family: family as u32,
            queue: families[family],
            subgroup_sizes: [sizes.min_subgroup_size, sizes.max_subgroup_size],
            workgroup_subgroups: sizes.max_compute_workgroup_subgroups,
            subgroup_size_stages: sizes.required_subgroup_size_stages,
            extensions,
            properties: properties(&subgroup, &floats).filter_map(|(name, holds)| holds.then_some(name)).collect(),
        }))
    }

    pub fn subgroup_size(&self, size: SubgroupSize) -> u32 {
        match size {
            SubgroupSize::Min => self.subgroup_sizes[0],
            SubgroupSize::Max => self.subgroup_sizes[1],
            SubgroupSize::Exactly(size) => size,
        }
    }

    pub fn can_draw(&self) -> bool {
        self.queue.queue_flags.contains(vk::QueueFlags::GRAPHICS)
    }

    pub fn format(&self, format: Format) -> vk::FormatProperties {
        // SAFETY: a query with a core format.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, format.vk()) }
    }

    /// Adds what the requirement takes to `enabled`, and returns whether the device meets it.
    pub fn enable(&self, requirement: &Requirement, enabled: &mut Enabled) -> bool {
        match requirement {
            Requirement::Feature(name) => self.enable_feature(name, 0, enabled),
            Requirement::Extension(name) => self.enable_extension_with_features(name, enabled),
            Requirement::InstanceExtension(name) => self.instance.extensions.contains(name),
            Requirement::Property(name) => self.properties.contains(&name.as_str()),
            _ => false,
        }
    }

    /// Enables what allows a capability, or names what the device lacks.
    pub fn enable_capability(&self, capability: Capability, enabled: &mut Enabled) -> Result<(), Error> {
        self.enable_any(REGISTRY.capabilities.get(&capability), enabled, &format!("capability {capability:?}"))
    }

    /// Enables what allows a SPIR-V extension, or names what the device lacks.
    pub fn enable_spirv_extension(&self, name: &str, enabled: &mut Enabled) -> Result<(), Error> {
        self.enable_any(REGISTRY.spirv_extensions.get(name), enabled, &format!("extension {name}"))
    }

    /// One enabler is enough. Several features of one capability each allow a part of it, so all are enabled.
    fn enable_any(&self, enablers: Option<&Vec<Enabler>>, enabled: &mut Enabled, what: &str) -> Result<(), Error> {
        let enablers = enablers.ok_or_else(|| Error::Unsupported(format!("the SPIR-V {what}")))?;
        let (mut allowed, mut has_extension) = (false, false);
        for &enabler in enablers {
            allowed |= match enabler {
                Enabler::Version(minor) => self.minor >= minor,
                Enabler::Extension(name) => {
                    has_extension = has_extension || self.enable_extension_with_features(name, enabled);
                    has_extension
                }
                Enabler::Feature(name, s_type) => {
                    enabled.has_feature(name) || self.enable_feature(name, s_type, enabled)
                }
                Enabler::Property(name) => self.properties.contains(&name),
            };
        }
        let name = enablers.iter().find_map(|enabler| match *enabler {
            Enabler::Version(_) => None,
            Enabler::Extension(name) | Enabler::Feature(name, _) | Enabler::Property(name) => Some(name),
        });
        match allowed {
            true => Ok(()),
            false => Err(Error::Unsupported(format!("{} (for the SPIR-V {what})", name.unwrap_or("a newer Vulkan")))),
        }
    }

    fn includes(&self, core: Option<u32>) -> bool {
        core.is_some_and(|core| self.minor >= core)
    }

    fn lists(&self, extension: &str) -> bool {
        self.extensions.iter().any(|name| name == extension)
    }

    fn enable_extension(&self, name: &str, enabled: &mut Enabled) -> bool {
        let known = REGISTRY.extensions.get(name);
        if known.is_some_and(|known| self.includes(known.core)) {
            return true;
        }
        if self.lists(name) && enabled.extensions.insert(name.into()) {
            // Some dependencies are alternatives, so one that the device lacks is not needed.
            for dependency in known.iter().flat_map(|known| &known.dependencies) {
                self.enable_extension(dependency, enabled);
            }
        }
        self.lists(name)
    }

    /// An extension is of no use without its features. Robustness and capture change results or cost, and stay off.
    /// So do updates after binding, which no job makes, and which some devices forbid beside robustness.
    fn enable_extension_with_features(&self, name: &str, enabled: &mut Enabled) -> bool {
        if !self.enable_extension(name, enabled) {
            return false;
        }
        for features in REGISTRY.features.iter().filter(|features| features.extensions.contains(&name)) {
            for member in &features.members {
                if !["robust", "Robust", "CaptureReplay", "MultiDevice", "UpdateAfterBind"]
                    .iter()
                    .any(|part| member.contains(part))
                {
                    self.enable_feature(member, features.s_type, enabled);
                }
            }
        }
        true
    }

    /// `s_type` picks among structures that have a member of the same name, unless it is that of a version.
    fn enable_feature(&self, name: &str, s_type: i32, enabled: &mut Enabled) -> bool {
        let found = REGISTRY.features.iter().find_map(|features| {
            let member = features.members.iter().position(|&member| member == name)?;
            let meant = features.is_version() || s_type < 1_000_000_000 || s_type == features.s_type;
            let known = self.includes(features.core) || features.extensions.iter().any(|name| self.lists(name));
            (meant && known).then_some((features, member))
        });
        let Some((features, member)) = found.filter(|&(features, member)| self.query(features)[member] != 0) else {
            return false;
        };
        if !self.includes(features.core) {
            features.extensions.iter().any(|extension| self.enable_extension(extension, enabled));
        }
        enabled.features.insert((features.s_type, member, features.members[member]));
        match name {
            "robustBufferAccess2" => self.enable_feature("robustBufferAccess", 0, enabled),
            "variablePointers" => self.enable_feature("variablePointersStorageBuffer", 0, enabled),
            "multiviewGeometryShader" | "multiviewTessellationShader" => self.enable_feature("multiview", 0, enabled),
            _ => true,
        }
    }

    fn query(&self, features: &Features) -> [vk::Bool32; MAX_MEMBERS] {
        let (mut head, mut block) = (FeatureBlock::new(0), FeatureBlock::new(features.s_type));
        if features.s_type != 0 {
            head.next = (&raw mut block).cast();
        }
        // SAFETY: both blocks have the layout of their structure, with room to spare, and the device knows both.
        unsafe { self.instance.raw.get_physical_device_features2(self.raw, &mut *(&raw mut head).cast()) };
        if features.s_type == 0 { head.members } else { block.members }
    }
}
