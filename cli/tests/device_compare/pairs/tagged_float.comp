// A tag in the low 4 bits, written through the uint view, is i or i + 1; the first view is float.
// spvhone: --groups 2 --buffer value:len=256,range=1..2
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Floats { float value[]; };
layout(binding = 0) buffer Bits { uint bits[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    value[i] *= 2.0;
    bits[128u + i] = (bits[128u + i] & ~15u) | (i & 15u);
}
