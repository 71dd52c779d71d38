#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
shared uint tile[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    barrier();
    dst[gl_GlobalInvocationID.x] = tile[63u - i];
}
