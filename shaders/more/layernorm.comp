#version 450
// Layer normalization with scale and bias, one workgroup a token.
// spvhone: --groups 384 --push hidden=768,epsilon=1e-5 --buffer x:len=294912,range=-2..2
// spvhone: --buffer gamma:len=768,range=0.5..1.5 --buffer beta:len=768,range=-1..1 --buffer y:len=294912,const=0
#define BLOCK 128
layout(local_size_x = BLOCK) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Gamma { float gamma[]; };
layout(binding = 2) readonly buffer Beta { float beta[]; };
layout(binding = 3) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Params { uint hidden; float epsilon; } p;

shared vec2 sums[BLOCK];

void main() {
    const uint tid = gl_LocalInvocationID.x;
    const uint row = gl_WorkGroupID.x;
    sums[tid] = vec2(0.0);
    for (uint col = tid; col < p.hidden; col += BLOCK) {
        const float v = x[row * p.hidden + col];
        sums[tid].x += v;
        sums[tid].y += v * v;
    }
    barrier();
    for (int s = BLOCK / 2; s > 0; s >>= 1) {
        if (tid < s) {
            sums[tid] += sums[tid + s];
        }
        barrier();
    }
    const float mean = sums[0].x / p.hidden;
    const float inv_std = inversesqrt(sums[0].y / p.hidden - mean * mean + p.epsilon);
    for (uint col = tid; col < p.hidden; col += BLOCK) {
        y[row * p.hidden + col] = (x[row * p.hidden + col] - mean) * inv_std * gamma[col] + beta[col];
    }
}
