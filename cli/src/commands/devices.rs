//! `spvhone devices`.

use spvhone_job::DeviceInfo;
use spvhone_runtime::Device;

use crate::console;
use crate::exit::{Failure, Outcome, Status};

const JSON_VERSION: u32 = 1;

const INTERPRETER: &str = "--device interpreter needs no driver\n";

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with each device's limits
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let devices = Device::list().map_err(Failure::could_not_run)?;
    let default = DeviceInfo::select(&devices, None).map_err(Failure::could_not_run)?.index;
    let text = if args.json {
        format!("{:#}\n", serde_json::json!({ "version": JSON_VERSION, "default": default, "devices": devices }))
    } else {
        devices.iter().map(|device| describe(device, device.index == default)).chain([INTERPRETER.into()]).collect()
    };
    console::print(text);
    Ok(Status::Fine)
}

fn describe(device: &DeviceInfo, is_default: bool) -> String {
    let DeviceInfo { index, name, kind, driver, vulkan: [major, minor, patch], subgroup_size, .. } = device;
    format!(
        "{index}: {name}{}\n   {kind}, Vulkan {major}.{minor}.{patch}, {driver}, subgroups of {subgroup_size}{}\n",
        if is_default { " (default)" } else { "" },
        if device.timestamps { "" } else { ", no timestamps" },
    )
}
