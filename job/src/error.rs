//! Why a job could not run.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const DRIVER: &str = if cfg!(target_os = "macos") {
    "MoltenVK and the Vulkan loader (the Vulkan SDK, or brew install molten-vk vulkan-loader)"
} else if cfg!(windows) {
    "your GPU's latest driver, which has Vulkan in it"
} else {
    "your GPU's Vulkan driver, or a software one (on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
};

/// Why a device could not be opened, or a job could not run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, or no driver with a Vulkan 1.1 device.
    #[error(
        "no Vulkan device: {0}. Install {DRIVER}, and check VK_DRIVER_FILES and VK_ICD_FILENAMES if they are set. \
         VK_LOADER_DEBUG=error tells why a driver does not load. --device interpreter needs none"
    )]
    NoDriver(String),
    /// No device answers to the index or name that was asked for.
    #[error("no device matches \"{wanted}\"; there are: {}", .available.join(", "))]
    NoSuchDevice {
        /// The index or part of a name.
        wanted: String,
        /// Each device, with its index.
        available: Vec<String>,
    },
    /// The device lacks the named feature, extension or format. Test suites count this as a skip.
    #[error("the device lacks {0}")]
    Unsupported(String),
    /// The job is past a limit of the device.
    #[error("{what} is {needed}, past the device's {limit} of {allowed}")]
    Limit {
        /// What is too large.
        what: String,
        /// Its size.
        needed: u64,
        /// Vulkan's name for the limit.
        limit: String,
        /// The limit's value.
        allowed: u64,
    },
    /// The job contradicts itself or its shaders: bad input.
    #[error("{0}")]
    Invalid(String),
    /// The device was lost. Nothing more can run on it.
    #[error("the device was lost")]
    DeviceLost,
    /// The device did not finish in time. It is still running, and only ending the process stops it.
    #[error("the device did not finish within {0:?}")]
    Timeout(Duration),
    /// The driver or the loader refused a call.
    #[error("{0}")]
    Driver(String),
}

impl Error {
    /// Fails with [`Error::Limit`] if more is needed than the limit of this name allows.
    ///
    /// Not part of the API: it is public only for spvhone's own crates.
    #[doc(hidden)]
    pub fn check_limit(what: impl Display, needed: impl Into<u64>, limit: &str, allowed: u32) -> Result<(), Error> {
        let (needed, allowed) = (needed.into(), allowed.into());
        if needed <= allowed {
            return Ok(());
        }
        Err(Error::Limit { what: what.to_string(), needed, limit: limit.into(), allowed })
    }
}
