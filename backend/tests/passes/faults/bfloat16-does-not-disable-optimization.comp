// Target vulkan1.2. A bfloat16 kernel is optimized like any other: the output is valid,
// has no Function variables and no exp, and still converts through bfloat16.
// with: env=vulkan1.2
// no spirv: OpVariable
// no spirv: Exp
// spirv: OpFConvert %bfloat16 ... OpFConvert %float
// may lack: shaderBFloat16Type
// may lack: shaderFloat16
#version 450
#extension GL_EXT_bfloat16 : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Weights { float weights[]; };
void main() {
  float w = weights[gl_GlobalInvocationID.x];
  float unused = exp(w);
  if (w < 0.0) w *= 0.125;
  weights[gl_GlobalInvocationID.x] = float(bfloat16_t(w));
}
