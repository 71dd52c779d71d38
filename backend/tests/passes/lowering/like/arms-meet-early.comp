#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Result { uint result[]; };
void main() {
    uint x = gl_LocalInvocationIndex;
    result[x] = x * (x < 9 ? x + 2 : 9);
}
