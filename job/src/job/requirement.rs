//! What a job asks of a device.

use serde::{Deserialize, Serialize};

/// Something that a device may lack, by its Vulkan name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Requirement {
    /// A member of a feature structure, such as `shaderInt64` or `robustBufferAccess2`. It is enabled.
    Feature(String),
    /// A device extension. It is enabled, unless the device's Vulkan version includes it.
    Extension(String),
    /// An instance extension.
    InstanceExtension(String),
    /// A float control, such as `shaderDenormPreserveFloat16`, or a subgroup flag, such as
    /// `VK_SUBGROUP_FEATURE_BALLOT_BIT` or `subgroupSupportedStages.fragment`.
    Property(String),
}

impl Requirement {
    /// Its name in Vulkan.
    pub fn name(&self) -> &str {
        let (Self::Feature(name) | Self::Extension(name) | Self::InstanceExtension(name) | Self::Property(name)) = self;
        name
    }
}
