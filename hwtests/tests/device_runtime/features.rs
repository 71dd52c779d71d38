//! Features that a script relies on without naming them are enabled where the device has them.

use rstest::rstest;
use spvhone_hwtests::script;
use spvhone_job::Requirement;

use crate::{assert_silent, device};

const POINT_WITHOUT_SIZE: &str = "#!amber
SHADER vertex place PASSTHROUGH
SHADER fragment paint GLSL
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1); }
END
BUFFER point DATA_TYPE vec2<float> DATA 0 0 END
PIPELINE graphics point
  ATTACH place
  ATTACH paint
  FRAMEBUFFER_SIZE 1 1
  VERTEX_DATA point LOCATION 0
END
RUN point DRAW_ARRAY AS POINT_LIST
EXPECT framebuffer IDX 0 0 SIZE 1 1 EQ_RGB 255 255 255";

const SHORT_WITHOUT_STORAGE_CAPABILITY: &str = r#"#!amber
SHADER compute store SPIRV-ASM TARGET_ENV spv1.0
OpCapability Shader
OpCapability Int16
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%short = OpTypeInt 16 0
%block = OpTypeStruct %short
%to_block = OpTypePointer Uniform %block
%buffer = OpVariable %to_block Uniform
%seven = OpConstant %short 7
%value = OpConstantComposite %block %seven
%main = OpFunction %void None %function
%entry = OpLabel
OpStore %buffer %value
OpReturn
OpFunctionEnd
END
BUFFER shorts DATA_TYPE uint16 DATA 1 2 END
PIPELINE compute store
  ATTACH store
  BIND BUFFER shorts AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN store 1 1 1
EXPECT shorts IDX 0 EQ 7 2"#;

const UNIFORM_SUBGROUPS: &str = "#!amber
SHADER compute count GLSL TARGET_ENV spv1.3
#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_subgroup_uniform_control_flow : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Counts { uint second, leaders; };
void main() [[subgroup_uniform_control_flow]] {
  if (gl_SubgroupID == 0) {
    if (gl_SubgroupInvocationID == 1) atomicAdd(second, 1);
    if (subgroupElect()) atomicAdd(leaders, 1);
  }
}
END
BUFFER counts DATA_TYPE uint32 DATA 0 0 END
PIPELINE compute count
  ATTACH count
  BIND BUFFER counts AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN count 1 1 1
EXPECT counts IDX 0 EQ 1 1";

#[rstest]
#[case::point("maintenance5", POINT_WITHOUT_SIZE)]
#[case::short("uniformAndStorageBuffer16BitAccess", SHORT_WITHOUT_STORAGE_CAPABILITY)]
#[case::reconvergence("shaderMaximalReconvergence", UNIFORM_SUBGROUPS)]
fn an_unnamed_feature_is_enabled(#[case] feature: &str, #[case] text: &str) {
    let (device, script) = (device(), script::parse("a.amber".as_ref(), text).unwrap());
    if device.supports(&Requirement::Feature(feature.into())) {
        assert_eq!(script.run(&device), Ok(Vec::new()));
        assert_silent(&device);
    } else {
        use std::io::Write;
        _ = writeln!(std::io::stderr(), "1 skipped: the device lacks {feature}");
    }
}
