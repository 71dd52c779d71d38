#version 450
// One load saved does not pay for reading the buffer's tail.
// fires: no
// with: cpu
// spvhone: --groups 1
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uvec2 a = pairs[2 * ID], b = pairs[2 * ID + 1];
    result[ID] = a.x * b.y + a.y * b.x;
}
