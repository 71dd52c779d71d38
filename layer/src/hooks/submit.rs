//! Submissions, and frames.

use std::sync::Arc;

use ash::vk;

use super::{Hook, hooks, with_recording};
use crate::device::Device;
use crate::journal::{self, SETTINGS, guard};
use crate::timing::{self, Courier, Log, Slot};
use crate::vulkan::raw::{self, Copies};

pub const HOOKS: &[Hook] = hooks! { PFN_vkQueueSubmit submit, PFN_vkQueueSubmit2 submit2, };
pub const PRESENT: &[Hook] = hooks! { PFN_vkQueuePresentKHR present, };

/// A courier for a submission with any timed call, and the new order of each batch.
unsafe fn escort(
    device: &Device,
    batches: impl Iterator<Item = Vec<vk::CommandBuffer>>,
) -> Option<(Courier, Vec<Vec<Slot>>)> {
    let mut family = None;
    let mut logs_of = |commands| {
        let found =
            with_recording(device, commands, |recording| Some((recording.family, recording.ended.clone()?))).flatten();
        found.map_or(Vec::new(), |(own, log)| {
            family = own;
            log.with_children()
        })
    };
    let batches: Vec<Vec<Vec<Arc<Log>>>> = batches.map(|batch| batch.into_iter().map(&mut logs_of).collect()).collect();
    let calls = Some(batches.iter().flatten().flatten().map(|log| log.calls.len()).sum()).filter(|&calls| calls > 0)?;
    let make = || {
        let mut courier = device.collector.courier(family.unwrap_or(0), calls)?;
        let slots = batches.iter().map(|batch| courier.escort(batch)).collect::<Result<_, _>>()?;
        Ok((courier, slots))
    };
    make().map_err(|error: vk::Result| journal::note(format!("a submission is not timed: {error:?}"))).ok()
}

/// Submits with a courier. `rebuild` gives a batch its new order.
unsafe fn submit_batches<B: Copy>(
    queue: vk::Queue,
    batches: &[B],
    buffers: impl Fn(&B) -> Vec<vk::CommandBuffer>,
    rebuild: impl Fn(&mut B, &[Slot], &mut Copies) -> Option<()>,
    submit: impl FnOnce(&Device, *const B) -> vk::Result,
) -> vk::Result {
    let (device, mut copies) = (Device::of(queue), Copies::default());
    let escorted = guard(|| {
        let (courier, slots) = escort(&device, batches.iter().map(buffers))?;
        let ours = copies.of(batches);
        ours.iter_mut().zip(&slots).try_for_each(|(batch, slots)| rebuild(batch, slots, &mut copies))?;
        let mut seen = rustc_hash::FxHashSet::default();
        let logs = courier.logs.iter().filter(|log| seen.insert(Arc::as_ptr(log)));
        logs.flat_map(|log| &log.snapshots).for_each(|snapshot| snapshot.before_submission());
        Some((courier, ours))
    });
    let Some((courier, ours)) = escorted.flatten() else { return submit(&device, batches.as_ptr()) };
    let result = submit(&device, ours.as_ptr());
    // The application's fence is its own to reset and destroy. Ours follows all that the queue has.
    guard(|| match result.result().map(|()| device.gpu.raw.queue_submit(queue, &[], courier.fence)) {
        Ok(Ok(())) => device.collector.expect(queue, courier),
        failed => {
            courier.logs.iter().flat_map(|log| &log.snapshots).for_each(|snapshot| snapshot.after_submission(false));
            // There is no telling when commands without a fence have run.
            failed.into_iter().zip([courier]).for_each(std::mem::forget);
        }
    });
    result
}

fn arrange<T: Copy>(slots: &[Slot], theirs: &[T], ours: impl Fn(vk::CommandBuffer) -> T) -> Vec<T> {
    let item = |slot: &Slot| match *slot {
        Slot::Theirs(index) => theirs[index],
        Slot::Ours(commands) => ours(commands),
    };
    slots.iter().map(item).collect()
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    let buffers = |batch: &vk::SubmitInfo| raw::slice(batch.p_command_buffers, batch.command_buffer_count).to_vec();
    let rebuild = |batch: &mut vk::SubmitInfo, slots: &[Slot], copies: &mut Copies| {
        if raw::find::<vk::DeviceGroupSubmitInfo>(batch.p_next).is_some() {
            let group = copies.in_chain::<vk::DeviceGroupSubmitInfo>(&mut batch.p_next)?;
            let masks = raw::slice(group.p_command_buffer_device_masks, group.command_buffer_count);
            group.p_command_buffer_device_masks = copies.of(&arrange(slots, masks, |_| masks[0])).as_ptr();
            group.command_buffer_count = slots.len() as u32;
        }
        batch.p_command_buffers = copies.of(&arrange(slots, &buffers(batch), |ours| ours)).as_ptr();
        batch.command_buffer_count = slots.len() as u32;
        Some(())
    };
    submit_batches(queue, raw::slice(batches, count), buffers, rebuild, |device, batches| {
        (device.gpu.raw.fp_v1_0().queue_submit)(queue, count, batches, fence)
    })
}

unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo2,
    fence: vk::Fence,
) -> vk::Result {
    let buffers = |batch: &vk::SubmitInfo2| {
        raw::slice(batch.p_command_buffer_infos, batch.command_buffer_info_count)
            .iter()
            .map(|info| info.command_buffer)
            .collect()
    };
    let rebuild = |batch: &mut vk::SubmitInfo2, slots: &[Slot], copies: &mut Copies| {
        let theirs = raw::slice(batch.p_command_buffer_infos, batch.command_buffer_info_count);
        let ours = |commands| {
            vk::CommandBufferSubmitInfo::default().command_buffer(commands).device_mask(theirs[0].device_mask)
        };
        batch.p_command_buffer_infos = copies.of(&arrange(slots, theirs, ours)).as_ptr();
        batch.command_buffer_info_count = slots.len() as u32;
        Some(())
    };
    submit_batches(queue, raw::slice(batches, count), buffers, rebuild, |device, batches| {
        (device.gpu.raw.fp_v1_3().queue_submit2)(queue, count, batches, fence)
    })
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    let result = (Device::of(queue).gpu.swapchain.queue_present_khr)(queue, info);
    if guard(timing::count_frame).is_some_and(|count| SETTINGS.frames == Some(count)) {
        guard(timing::finish_all);
        guard(journal::conclude);
        // The application's own handlers do not expect to run from within a frame, with its other threads at work.
        libc::fflush(std::ptr::null_mut());
        libc::_exit(0);
    }
    result
}
