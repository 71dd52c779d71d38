//! The optimizer's targets: their names, and the one for a device.

use spvhone_backend::TargetKind;
use spvhone_runtime::{DeviceInfo, DeviceKind};

/// Every target.
pub const TARGETS: [TargetKind; 4] = [TargetKind::Generic, TargetKind::Cpu, TargetKind::Amd, TargetKind::Nvidia];

/// A target's name in flags, reports and tuning files.
pub fn target_name(target: TargetKind) -> String {
    format!("{target:?}").to_lowercase()
}

/// The target of this name, in any letter case.
pub fn target_named(name: &str) -> Option<TargetKind> {
    TARGETS.into_iter().find(|&target| target_name(target).eq_ignore_ascii_case(name))
}

/// The cost model that suits a device.
pub fn target_for(device: &DeviceInfo) -> TargetKind {
    match (device.kind, device.vendor_id) {
        (DeviceKind::Cpu, _) => TargetKind::Cpu,
        (_, 0x1002) => TargetKind::Amd,
        (_, 0x10de) => TargetKind::Nvidia,
        _ => TargetKind::Generic,
    }
}
