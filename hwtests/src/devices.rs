//! The executors that there are. No other module names the Vulkan runtime.

use spvhone_interp::Interpreter;
use spvhone_job::{DeviceInfo, Error, Executor};
use spvhone_runtime::{Device, DeviceOptions};

pub(crate) type Opened = Box<dyn Executor + Send + Sync>;

pub(crate) fn list() -> Result<Vec<DeviceInfo>, Error> {
    Device::list()
}

/// Opens one by its index or part of its name, in this process.
pub(crate) fn open(select: Option<String>, validate: bool) -> Result<Opened, Error> {
    if let Some(interpreter) = select.as_deref().and_then(Interpreter::named) {
        return Ok(Box::new(interpreter?));
    }
    let mut options = DeviceOptions::default();
    (options.select, options.validate) = (select, validate);
    Ok(Box::new(Device::open(&options)?))
}
