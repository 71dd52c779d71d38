//! What a device is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The kind of a device, from the most to the least preferred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU of a virtual machine.
    Virtual,
    /// None of the others.
    #[default]
    Other,
    /// A software driver.
    Cpu,
    /// spvhone's own, which needs no driver.
    Interpreter,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Virtual => "virtual GPU",
            Self::Other => "other device",
            Self::Cpu => "software driver",
            Self::Interpreter => "interpreter",
        })
    }
}

/// The limits that decide how large a job may be.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Workgroups of a dispatch, along each axis.
    pub groups: [u32; 3],
    /// Invocations of a workgroup.
    pub invocations: u32,
    /// Bytes of shared memory.
    pub shared_memory: u32,
    /// Bytes of a storage buffer binding.
    pub storage_range: u32,
    /// Bytes of a uniform buffer binding.
    pub uniform_range: u32,
    /// Bytes of push constants.
    pub push_constants: u32,
    /// Texels along a side of an image of one, two and three dimensions, and of a cube.
    #[serde(default)]
    pub image_sides: [u32; 4],
    /// Layers of an image.
    #[serde(default)]
    pub image_layers: u32,
    /// Texels of a texel buffer.
    #[serde(default)]
    pub texels: u32,
    /// The width and the height of a frame.
    #[serde(default)]
    pub frame: [u32; 2],
}

/// What a device is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place among the devices that there are.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: DeviceKind,
    /// Its PCI vendor id, such as 0x1002 for AMD and 0x10de for NVIDIA.
    pub vendor_id: u32,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version: major, minor, patch.
    pub vulkan: [u32; 3],
    /// The default subgroup size.
    pub subgroup_size: u32,
    /// Whether it has timestamps. Without them, a [`Frame`](crate::Frame) holds the host's time.
    pub timestamps: bool,
    /// Its limits.
    pub limits: Limits,
}

/// Its name and its driver.
impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.driver)
    }
}

impl DeviceInfo {
    /// Picks a device by its index or by part of its name, in any letter case. By default, a real GPU where there is one.
    pub fn select<'a>(devices: &'a [DeviceInfo], wanted: Option<&str>) -> Result<&'a DeviceInfo, Error> {
        let wanted = wanted.unwrap_or_default();
        let part = wanted.to_lowercase();
        let named = |device: &&DeviceInfo| format!("{} {}", device.name, device.driver).to_lowercase().contains(&part);
        // A longer number is part of a name, as in "4090".
        match wanted.parse::<usize>() {
            Ok(index) if wanted.len() <= 2 => devices.get(index),
            _ => devices.iter().filter(named).min_by_key(|device| device.kind),
        }
        .ok_or_else(|| Error::NoSuchDevice {
            wanted: wanted.into(),
            available: devices.iter().map(|device| format!("{}: {}", device.index, device.name)).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_prefers_a_real_gpu_and_takes_an_index_or_part_of_a_name() {
        let kinds =
            [("llvmpipe", DeviceKind::Cpu), ("Intel UHD", DeviceKind::Integrated), ("RTX 4090", DeviceKind::Discrete)];
        let devices: Vec<_> = (kinds.into_iter().enumerate())
            .map(|(index, (name, kind))| DeviceInfo { index, name: name.into(), kind, ..DeviceInfo::default() })
            .collect();
        let select = |wanted| DeviceInfo::select(&devices, wanted).map(|device| device.index);
        assert_eq!([None, Some("0"), Some("intel"), Some("4090")].map(select), [Ok(2), Ok(0), Ok(1), Ok(2)]);
        let error = select(Some("4")).unwrap_err().to_string();
        assert_eq!(error, "no device matches \"4\"; there are: 0: llvmpipe, 1: Intel UHD, 2: RTX 4090");
    }
}
