//! What the Vulkan registry says of extensions, feature structures and SPIR-V, read from `registry.txt`.
//!
//! Its lines, where a version is the minor number of a Vulkan 1.x:
//!
//! ```text
//! extension NAME VERSION_THAT_INCLUDES_IT|- DEPENDENCY...
//! features STRUCTURE_TYPE VERSION_OR_EXTENSION,... MEMBER...
//! spirv CAPABILITY_OR_EXTENSION ENABLER...
//! ```

use std::collections::HashMap;
use std::sync::LazyLock;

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

#[cfg(test)]
mod tests {
    use ash::vk::{self, TaggedStructure};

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
        assert!(REGISTRY.features.iter().all(|features| features.members.len() <= super::super::physical::MAX_MEMBERS));
    }
}
