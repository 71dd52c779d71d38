//! A job against a device, before it reaches a driver, which checks nothing.

mod limits;
mod needs;

use spvhone_job::{Error, Job};

use crate::vulkan::{Enabled, Physical};

pub(crate) use needs::{asked_for, of as needs_of};

/// Checks the job against itself, its shaders and the device, and returns what to enable for it.
pub(crate) fn for_device(job: &Job, device: &Physical) -> Result<Enabled, Error> {
    let interfaces = spvhone_job::check::job(job).map_err(Error::Invalid)?;
    let enabled = needs::of(job, device)?;
    limits::check(job, &interfaces, device)?;
    Ok(enabled)
}
