//! Compares shaders on a device.
