#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Floats { float value[]; };
layout(binding = 0) buffer Bits { uint bits[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    value[i] *= 2.0;
    bits[128u + i] = (bits[128u + i] & ~15u) | ((i + 1u) & 15u);
}
