//! Refuses a job that is too large, for us or for the device, before any of its contents are made.

use spvhone_job::reflect::Dim;
use spvhone_job::{DeviceInfo, Format, Image, ImageKind, Limits};

use super::block::Kind;
use super::plan::Plan;
use super::{copies, fullscreen};
use crate::Error;
use crate::file::{MAX_RESOURCE_BYTES, too_large};

/// The most that all of a job's buffers and images may take.
const MAX_JOB_BYTES: u64 = 2 << 30;

fn check_limit(what: String, needed: impl Into<u64>, limit: &str, allowed: u32) -> Result<(), Error> {
    Ok(spvhone_job::Error::check_limit(what, needed.into(), limit, allowed)?)
}

pub(super) fn check(plan: &Plan, device: &DeviceInfo) -> Result<(), Error> {
    let mut sizes: Vec<_> =
        plan.buffers().iter().map(|&(b, binding, size)| (b.names[0].clone(), size, copies(binding))).collect();
    sizes.extend(plan.targets().map(|(_, block, size)| (block.names[0].clone(), size, block.copies)));
    sizes.extend(plan.textures.iter().map(|(t, image)| (image.name.clone(), image.byte_size(), copies(&t.binding))));
    if plan.is_draw() {
        let mut targets = fullscreen::slots(&plan.interface.outputs)?;
        targets.dedup_by_key(|slot| slot.location);
        sizes.extend(targets.iter().map(|slot| {
            let target = Image::new("", Format::wide(slot.scalar), plan.frame[0], plan.frame[1]);
            (format!("the target at location {}", slot.location), target.byte_size(), 1)
        }));
    }
    if let Some((name, size, _)) = sizes.iter().find(|&&(_, size, _)| size > MAX_RESOURCE_BYTES) {
        return Err(too_large(name, *size));
    }
    let total: u64 = sizes.iter().map(|&(_, size, copies)| size * u64::from(copies)).sum();
    if total > MAX_JOB_BYTES {
        return Err(Error::Input(format!(
            "the inputs would take {total} bytes, and the limit is {} MiB",
            MAX_JOB_BYTES >> 20
        )));
    }
    check_device(plan, &device.limits)
}

fn check_device(plan: &Plan, limits: &Limits) -> Result<(), Error> {
    if let Some(push) = &plan.interface.push_constants {
        let what = "the size of the push constants".to_owned();
        check_limit(what, push.ty.size(), "maxPushConstantsSize", limits.push_constants)?;
    }
    for (block, _, size) in plan.buffers() {
        let (limit, allowed) = match block.kind {
            Kind::Uniform => ("maxUniformBufferRange", limits.uniform_range),
            _ => ("maxStorageBufferRange", limits.storage_range),
        };
        check_limit(format!("the size of {}", block.names[0]), size, limit, allowed)?;
    }
    for (texture, image) in &plan.textures {
        let (limit, allowed) = match image.kind {
            _ if texture.ty.dim == Dim::DimBuffer => ("maxTexelBufferElements", limits.texels),
            ImageKind::D1 | ImageKind::D1Array => ("maxImageDimension1D", limits.image_sides[0]),
            ImageKind::D3 => ("maxImageDimension3D", limits.image_sides[2]),
            ImageKind::Cube | ImageKind::CubeArray => ("maxImageDimensionCube", limits.image_sides[3]),
            _ => ("maxImageDimension2D", limits.image_sides[1]),
        };
        let longest = image.size.into_iter().max().unwrap_or_default();
        check_limit(format!("a side of image {}", image.name), longest, limit, allowed)?;
        let what = format!("the number of layers of image {}", image.name);
        check_limit(what, image.layers, "maxImageArrayLayers", limits.image_layers)?;
    }
    if plan.is_draw() {
        check_limit("the width of the frame".into(), plan.frame[0], "maxFramebufferWidth", limits.frame[0])?;
        check_limit("the height of the frame".into(), plan.frame[1], "maxFramebufferHeight", limits.frame[1])?;
    }
    for ((axis, groups), allowed) in "xyz".chars().zip(plan.groups.unwrap_or_default()).zip(limits.groups) {
        check_limit(format!("the number of workgroups along {axis}"), groups, "maxComputeWorkGroupCount", allowed)?;
    }
    Ok(())
}
