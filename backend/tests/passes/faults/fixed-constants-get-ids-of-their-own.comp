#version 450
// The constants that folding makes must not share their nodes with the first instructions of the code.
// with: spec0=1000
// ir: IMul ... 7042u
layout(constant_id = 0) const uint N = 1000;
const uint SCALE = ((((N + 1) + 2) + 3) * 7 + 11) - 11;
layout(local_size_x = 16) in;
layout(binding = 0) buffer Result { uint result[16]; };
void main() {
    result[gl_LocalInvocationIndex] = gl_LocalInvocationIndex * SCALE;
}
