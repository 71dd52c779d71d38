//! The ways to record and to submit a dispatch.

use ash::vk::{self, CommandBufferLevel as Level};

use super::work::Work;

pub unsafe fn indirect(work: &mut Work) {
    let counts = work.gpu.buffer(vk::BufferUsageFlags::INDIRECT_BUFFER);
    counts.write(16, &[4, 1, 1]);
    work.run_with(|work, commands| work.gpu.raw.cmd_dispatch_indirect(commands, counts.raw, 16));
}

/// In two halves.
pub unsafe fn based(work: &mut Work) {
    work.compute_pipeline(vk::PipelineCreateFlags::DISPATCH_BASE);
    for first in [0, 2] {
        let half = |work: &Work, commands| work.gpu.raw.cmd_dispatch_base(commands, first, 0, 0, 2, 1, 1);
        let commands = work.prepare(Level::PRIMARY, half);
        work.submit(commands);
    }
}

pub unsafe fn secondary(work: &mut Work) {
    let inner = work.prepare(Level::SECONDARY, |work, commands| work.dispatch(commands));
    work.run_with(|work, commands| work.gpu.raw.cmd_execute_commands(commands, &[inner]));
}

/// Five times.
pub unsafe fn resubmitted(work: &mut Work) {
    let commands = work.prepare(Level::PRIMARY, |work, commands| work.dispatch(commands));
    for _ in 0..5 {
        work.output.write(0, &[0; 64]);
        work.submit(commands);
    }
}

/// A layer that waited for the work within the submission would never return.
pub unsafe fn wait_before_signal(work: &mut Work) {
    let commands = work.prepare(Level::PRIMARY, |work, commands| work.dispatch(commands));
    let (raw, commands) = (&work.gpu.raw, [vk::CommandBufferSubmitInfo::default().command_buffer(commands)]);
    let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let semaphore = raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None).unwrap();
    let step =
        vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
    let (waits, signals) = ([step.value(1)], [step.value(2)]);
    let batch = vk::SubmitInfo2::default()
        .wait_semaphore_infos(&waits)
        .command_buffer_infos(&commands)
        .signal_semaphore_infos(&signals);
    let queue = work.gpu.queue.lock().unwrap();
    raw.queue_submit2(*queue, &[batch], vk::Fence::null()).unwrap();
    raw.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(1)).unwrap();
    raw.wait_semaphores(&vk::SemaphoreWaitInfo::default().semaphores(&[semaphore]).values(&[2]), u64::MAX).unwrap();
}
