// Vulkan allows no OpArrayLength on a uniform block.
// no ir: ArrayLength
// no device: it needs an unsized uniform array
#version 450
#extension GL_EXT_uniform_buffer_unsized_array : require
layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Src { vec4 src[]; };
layout(std430, binding = 1) buffer Dst { uint n, which; float sum; };
void main() {
  uint count = n, at = which;
  float s = 0.0;
  for (uint i = 0u; i < count; i++)
    if ((i & 1u) == 1u) s += src[at].z;
  sum = s;
}
