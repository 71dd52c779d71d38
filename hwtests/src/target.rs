//! The optimizer's target for a device.

use spvhone_backend::TargetKind;
use spvhone_runtime::{DeviceInfo, DeviceKind};

/// The cost model that suits a device.
pub fn target_for(device: &DeviceInfo) -> TargetKind {
    match (device.kind, device.vendor_id) {
        (DeviceKind::Cpu, _) => TargetKind::Cpu,
        (_, 0x1002) => TargetKind::Amd,
        (_, 0x10de) => TargetKind::Nvidia,
        _ => TargetKind::Generic,
    }
}
