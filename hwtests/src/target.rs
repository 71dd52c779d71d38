//! The optimizer's target for a device.

use spvhone_backend::TargetKind;
use spvhone_job::{DeviceInfo, DeviceKind};

/// The cost model that suits a device.
pub fn target_for(device: &DeviceInfo) -> TargetKind {
    TargetKind::for_device(device.kind == DeviceKind::Cpu, device.vendor_id)
}
