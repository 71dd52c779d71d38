#version 450
// spvhone: --groups 8 --push n=40 --buffer source:len=4096 --buffer result:len=512
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
layout(push_constant) uniform Params { uint n; };
void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0;
    for (uint i = 0; i < n; i++) sum += source[id + i] / n;
    result[id] = sum;
}
