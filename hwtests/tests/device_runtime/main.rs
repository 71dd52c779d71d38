//! The executor and AmberScript on a device, under the validation layer.

mod features;
mod jobs;
mod steps;

use spvhone_runtime::{Device, DeviceOptions};

fn device() -> Device {
    let mut options = DeviceOptions::default();
    options.validate = true;
    Device::open(&options).unwrap()
}

#[track_caller]
fn assert_silent(device: &Device) {
    assert_eq!(device.take_validation_messages(), Vec::<String>::new());
}
