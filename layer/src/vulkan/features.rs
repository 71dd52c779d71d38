//! The features that a device is created with, and those that the layer adds for the optimizer. An application cannot
//! tell that it has more than it asked for.

use std::ffi::CStr;

use ash::{khr, vk};
use spvhone_job::registry::REGISTRY;

use super::{Instance, raw};

/// The names of the features that are on.
pub unsafe fn enabled_features(info: &vk::DeviceCreateInfo) -> Vec<String> {
    let chained = raw::chain(info.p_next).map(|node| {
        let is_core = node.s_type == vk::StructureType::PHYSICAL_DEVICE_FEATURES_2;
        (if is_core { 0 } else { node.s_type.as_raw() }, std::ptr::from_ref(node).add(1).cast::<vk::Bool32>())
    });
    let mut names = Vec::new();
    for (kind, first) in chained.chain([(0, info.p_enabled_features.cast())]) {
        let Some(known) = REGISTRY.features.iter().find(|known| known.s_type == kind) else { continue };
        let members = known.members.iter().zip(raw::slice(first, known.members.len() as u32));
        names.extend(members.filter(|(_, is_on)| **is_on != 0).map(|(&name, _)| name.into()));
    }
    names
}

impl Instance {
    /// Adds `shaderInt64` to the features of a software device, as `widen` gains by it.
    pub unsafe fn ask_for_int64(
        &self,
        physical: vk::PhysicalDevice,
        info: &mut vk::DeviceCreateInfo,
        copies: &mut raw::Copies,
    ) {
        let is_software = self.raw.get_physical_device_properties(physical).device_type == vk::PhysicalDeviceType::CPU;
        if !is_software || self.raw.get_physical_device_features(physical).shader_int64 == vk::FALSE {
            return;
        }
        let features = if raw::find::<vk::PhysicalDeviceFeatures2>(info.p_next).is_some() {
            copies.in_chain::<vk::PhysicalDeviceFeatures2>(&mut info.p_next).map(|chained| &mut chained.features)
        } else {
            let own = &mut copies.of(&[info.p_enabled_features.as_ref().copied().unwrap_or_default()])[0];
            info.p_enabled_features = own;
            Some(own)
        };
        features.into_iter().for_each(|features| features.shader_int64 = vk::TRUE);
    }

    /// Adds `shaderIntegerDotProduct`, which every device of Vulkan 1.3 or with its extension has. Returns whether a
    /// shader may then name that extension.
    pub unsafe fn ask_for_dot_product(
        &self,
        physical: vk::PhysicalDevice,
        info: &mut vk::DeviceCreateInfo,
        copies: &mut raw::Copies,
    ) -> bool {
        let (name, version) = (
            khr::shader_integer_dot_product::NAME,
            self.version.min(self.raw.get_physical_device_properties(physical).api_version),
        );
        let names = raw::slice(info.pp_enabled_extension_names, info.enabled_extension_count);
        if version < vk::API_VERSION_1_3 && !names.iter().any(|&other| CStr::from_ptr(other) == name) {
            let offered = self.raw.enumerate_device_extension_properties(physical).unwrap_or_default();
            if version < vk::API_VERSION_1_1 || !offered.iter().any(|other| other.extension_name_as_c_str() == Ok(name))
            {
                return false;
            }
            info.pp_enabled_extension_names = copies.of(&[names, &[name.as_ptr()]].concat()).as_ptr();
            info.enabled_extension_count += 1;
        }
        type Own<'a> = vk::PhysicalDeviceShaderIntegerDotProductFeatures<'a>;
        let feature = if raw::find::<vk::PhysicalDeviceVulkan13Features>(info.p_next).is_some() {
            let all = copies.in_chain::<vk::PhysicalDeviceVulkan13Features>(&mut info.p_next);
            all.map(|all| &mut all.shader_integer_dot_product)
        } else if raw::find::<Own>(info.p_next).is_some() {
            copies.in_chain::<Own>(&mut info.p_next).map(|own| &mut own.shader_integer_dot_product)
        } else {
            let own = &mut copies.of(&[Own { p_next: info.p_next.cast_mut(), ..Own::default() }])[0];
            info.p_next = std::ptr::from_mut(own).cast();
            Some(&mut own.shader_integer_dot_product)
        };
        feature.map(|feature| *feature = vk::TRUE).is_some()
    }
}
