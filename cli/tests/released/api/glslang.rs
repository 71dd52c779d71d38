//! `spvhone-glslang`.

use std::ffi::CStr;

use spvhone_glslang as glslang;

use super::*;

fn items() {
    let _: &glslang::Stage = any();
    let _: &glslang::VulkanVersion = any();
    let _: &glslang::SpirvVersion = any();
    item! { glslang::Request<'static>: [Send + Sync]
        built!(T { name: &CStr, text: &CStr, original_text: Option<&str>, preamble: &CStr, entry: &CStr, hlsl: bool,
            stage: glslang::Stage, vulkan: glslang::VulkanVersion, spirv: glslang::SpirvVersion, lines: bool, non_semantic: bool });
    }
    let _: Result<(Vec<u32>, String), String> =
        glslang::compile(any::<&glslang::Request>(), any::<Option<&mut dyn glslang::Includer>>());

    struct Nothing;
    impl glslang::Includer for Nothing {
        fn include(&mut self, _: &str, _: &str, _: bool, _: usize) -> Option<(std::ffi::CString, std::ffi::CString)> {
            None
        }
    }
}
