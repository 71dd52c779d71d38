//! What the Vulkan registry says of extensions, feature structures and SPIR-V, read from `registry.txt`.
//!
//! Its lines, where a version is the minor number of a Vulkan 1.x:
//!
//! ```text
//! extension NAME VERSION_THAT_INCLUDES_IT|- DEPENDENCY...
//! features STRUCTURE_TYPE VERSION_OR_EXTENSION,... MEMBER...
//! spirv CAPABILITY_OR_EXTENSION ENABLER...
//! ```
//!
//! Not part of the API: it is public only for spvhone's own crates.

use std::collections::HashMap;
use std::sync::LazyLock;

use ash::vk;

use crate::Requirement;

/// No feature structure has more members.
pub const MAX_MEMBERS: usize = 64;

pub struct Extension {
    /// The Vulkan 1.x that includes it.
    pub core: Option<u32>,
    pub dependencies: Vec<&'static str>,
}

/// A structure of booleans that extends `VkPhysicalDeviceFeatures2`. Type 0 is `VkPhysicalDeviceFeatures`.
pub struct Features {
    pub s_type: i32,
    /// The Vulkan 1.x that includes it.
    pub core: Option<u32>,
    pub extensions: Vec<&'static str>,
    pub members: Vec<&'static str>,
}

impl Features {
    /// Whether this gathers the features of a Vulkan version. Such a structure may not share a chain with those that
    /// it subsumes.
    pub fn is_version(&self) -> bool {
        self.s_type < 1_000_000_000
    }
}

/// One way to allow a SPIR-V capability or extension.
#[derive(Clone, Copy)]
pub enum Enabler {
    Version(u32),
    Extension(&'static str),
    /// A feature, and the type of its structure.
    Feature(&'static str, i32),
    Property(&'static str),
}

#[derive(Default)]
pub struct Registry {
    pub extensions: HashMap<&'static str, Extension>,
    /// The versions' structures first, then those of Khronos, then the rest.
    pub features: Vec<Features>,
    pub spirv_extensions: HashMap<&'static str, Vec<Enabler>>,
    pub capabilities: HashMap<spirv::Capability, Vec<Enabler>>,
}

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    for line in include_str!("registry.txt").lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["extension", name, core, ref dependencies @ ..] => {
                let extension = Extension { core: core.parse().ok(), dependencies: dependencies.to_vec() };
                registry.extensions.insert(name, extension);
            }
            ["features", s_type, providers, ref members @ ..] => registry.features.push(Features {
                s_type: s_type.parse().expect("a structure type"),
                core: providers.split(',').find_map(|provider| provider.parse().ok()),
                extensions: providers.split(',').filter(|provider| provider.starts_with("VK_")).collect(),
                members: members.to_vec(),
            }),
            ["spirv", name, ref enablers @ ..] => {
                let enablers = enablers.iter().map(|text| enabler(text).expect("an enabler"));
                match name.parse() {
                    Ok(capability) => registry.capabilities.entry(capability).or_default().extend(enablers),
                    Err(()) => registry.spirv_extensions.entry(name).or_default().extend(enablers),
                }
            }
            _ => {}
        }
    }
    let is_khronos = |features: &Features| features.extensions.iter().any(|name| name.starts_with("VK_KHR_"));
    registry.features.sort_by_key(|features| (!features.is_version(), !is_khronos(features)));
    registry
});

fn enabler(text: &'static str) -> Option<Enabler> {
    Some(match text.split(':').collect::<Vec<_>>()[..] {
        ["version", minor] => Enabler::Version(minor.parse().ok()?),
        ["extension", name] => Enabler::Extension(name),
        ["feature", name, s_type] => Enabler::Feature(name, s_type.parse().ok()?),
        ["property", name] => Enabler::Property(name),
        _ => return None,
    })
}

/// Whether any device could meet the requirement. New extensions appear all the time, so any name may be one.
pub fn is_known(requirement: &Requirement) -> bool {
    match requirement {
        Requirement::Feature(name) => {
            REGISTRY.features.iter().any(|features| features.members.contains(&name.as_str()))
        }
        Requirement::Property(name) => {
            properties(&Default::default(), &Default::default()).any(|(known, _)| known == name)
        }
        Requirement::Extension(_) | Requirement::InstanceExtension(_) => true,
    }
}

/// Each name of a [`Requirement::Property`], with whether it holds.
pub fn properties(
    subgroup: &vk::PhysicalDeviceSubgroupProperties,
    floats: &vk::PhysicalDeviceFloatControlsProperties,
) -> impl Iterator<Item = (&'static str, bool)> + use<> {
    use vk::{ShaderStageFlags as Stage, SubgroupFeatureFlags as Operation};
    let operations = [
        ("VK_SUBGROUP_FEATURE_BASIC_BIT", Operation::BASIC),
        ("VK_SUBGROUP_FEATURE_VOTE_BIT", Operation::VOTE),
        ("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", Operation::ARITHMETIC),
        ("VK_SUBGROUP_FEATURE_BALLOT_BIT", Operation::BALLOT),
        ("VK_SUBGROUP_FEATURE_SHUFFLE_BIT", Operation::SHUFFLE),
        ("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT", Operation::SHUFFLE_RELATIVE),
        ("VK_SUBGROUP_FEATURE_CLUSTERED_BIT", Operation::CLUSTERED),
        ("VK_SUBGROUP_FEATURE_QUAD_BIT", Operation::QUAD),
        ("VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV", Operation::PARTITIONED_NV),
    ]
    .map(|(name, flag)| (name, subgroup.supported_operations.contains(flag)));
    let stages = [
        ("subgroupSupportedStages.vertex", Stage::VERTEX),
        ("subgroupSupportedStages.tessellationControl", Stage::TESSELLATION_CONTROL),
        ("subgroupSupportedStages.tessellationEvaluation", Stage::TESSELLATION_EVALUATION),
        ("subgroupSupportedStages.geometry", Stage::GEOMETRY),
        ("subgroupSupportedStages.fragment", Stage::FRAGMENT),
        ("subgroupSupportedStages.compute", Stage::COMPUTE),
    ]
    .map(|(name, flag)| (name, subgroup.supported_stages.contains(flag)));
    let controls = [
        ("shaderSignedZeroInfNanPreserveFloat16", floats.shader_signed_zero_inf_nan_preserve_float16),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("shaderSignedZeroInfNanPreserveFloat64", floats.shader_signed_zero_inf_nan_preserve_float64),
        ("shaderDenormPreserveFloat16", floats.shader_denorm_preserve_float16),
        ("shaderDenormPreserveFloat32", floats.shader_denorm_preserve_float32),
        ("shaderDenormPreserveFloat64", floats.shader_denorm_preserve_float64),
        ("shaderDenormFlushToZeroFloat16", floats.shader_denorm_flush_to_zero_float16),
        ("shaderDenormFlushToZeroFloat32", floats.shader_denorm_flush_to_zero_float32),
        ("shaderDenormFlushToZeroFloat64", floats.shader_denorm_flush_to_zero_float64),
        ("shaderRoundingModeRTEFloat16", floats.shader_rounding_mode_rte_float16),
        ("shaderRoundingModeRTEFloat32", floats.shader_rounding_mode_rte_float32),
        ("shaderRoundingModeRTEFloat64", floats.shader_rounding_mode_rte_float64),
        ("shaderRoundingModeRTZFloat16", floats.shader_rounding_mode_rtz_float16),
        ("shaderRoundingModeRTZFloat32", floats.shader_rounding_mode_rtz_float32),
        ("shaderRoundingModeRTZFloat64", floats.shader_rounding_mode_rtz_float64),
    ]
    .map(|(name, value)| (name, value != 0));
    operations.into_iter().chain(stages).chain(controls)
}

#[cfg(test)]
mod tests {
    use ash::vk::TaggedStructure;

    use super::*;

    fn agrees_with_ash<T: TaggedStructure>() {
        let features = REGISTRY.features.iter().find(|features| features.s_type == T::STRUCTURE_TYPE.as_raw()).unwrap();
        let size = size_of::<vk::BaseInStructure>() + 4 * features.members.len();
        assert_eq!(size.next_multiple_of(align_of::<T>()), size_of::<T>());
    }

    #[test]
    fn structures_have_the_types_and_sizes_of_the_bindings() {
        agrees_with_ash::<vk::PhysicalDeviceVulkan12Features>();
        agrees_with_ash::<vk::PhysicalDeviceVulkan13Features>();
        agrees_with_ash::<vk::PhysicalDevice16BitStorageFeatures>();
        agrees_with_ash::<vk::PhysicalDeviceRobustness2FeaturesEXT>();
        assert_eq!(4 * REGISTRY.features[0].members.len(), size_of::<vk::PhysicalDeviceFeatures>());
        assert!(REGISTRY.features.iter().all(|features| features.members.len() <= MAX_MEMBERS));
    }
}
