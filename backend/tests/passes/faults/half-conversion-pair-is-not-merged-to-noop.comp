// Target vulkan1.2. With 16-bit storage only, a half that passes through a 32-bit float and back
// must give valid output: no OpFConvert between equal widths, no half constant or arithmetic.
// with: env=vulkan1.2
// spirv: OpStore ... OpStore
// may lack: storageBuffer16BitAccess
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) readonly buffer Src { float16_t src[]; };
layout(set = 0, binding = 1) writeonly buffer Dst { float16_t dst[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  dst[2u * i] = float16_t(src[i]);
  float wide = float(src[i]);
  dst[2u * i + 1u] = float16_t(wide);
}
