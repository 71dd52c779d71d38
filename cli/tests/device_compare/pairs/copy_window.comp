// The wrong side ignores srcOffset.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint count; uint srcOffset; };
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) dst[i] = src[srcOffset + i];
}
