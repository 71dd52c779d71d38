//! Runs a job on a Vulkan device.
