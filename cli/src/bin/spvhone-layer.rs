//! The Vulkan layer: a shared library in a program's place, as `cargo install` copies only programs.

#![cfg_attr(target_os = "linux", no_main)]

/// The one symbol that the loader looks for.
#[cfg(target_os = "linux")]
#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
pub extern "system" fn negotiate(negotiation: &mut spvhone_layer::Negotiation) -> i32 {
    spvhone_layer::negotiate(negotiation)
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), &'static str> {
    Err("the layer is built only for Linux")
}
