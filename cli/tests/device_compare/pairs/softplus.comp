// Above 20 the result is x, or 20.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float xs[]; };
layout(binding = 1) writeonly buffer Y { float ys[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float x = xs[i];
    if (x > 20.0) ys[i] = x;
    else ys[i] = log(1.0 + exp(x));
}
