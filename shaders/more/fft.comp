#version 450
// Radix-2 FFTs of 256 points in shared memory, one a workgroup.
// spvhone: --groups 256 --push direction=-1 --buffer signal:len=65536,range=-1..1
const uint N = 256;
const uint LOG_N = 8;
const float PI = 3.14159265359;
layout(local_size_x = 128) in;
layout(binding = 0) buffer Signal { vec2 signal[]; };
layout(push_constant) uniform Params { float direction; };

shared vec2 points[N];

vec2 cmul(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

void main() {
    uint t = gl_LocalInvocationID.x;
    uint base = gl_WorkGroupID.x * N;
    for (uint i = t; i < N; i += gl_WorkGroupSize.x) {
        points[bitfieldReverse(i) >> (32 - LOG_N)] = signal[base + i];
    }
    barrier();
    for (uint stage = 0; stage < LOG_N; stage++) {
        uint span = 1u << stage;
        uint k = t % span;
        uint even = (t / span) * 2 * span + k;
        float angle = direction * PI * float(k) / float(span);
        vec2 odd = cmul(vec2(cos(angle), sin(angle)), points[even + span]);
        points[even + span] = points[even] - odd;
        points[even] = points[even] + odd;
        barrier();
    }
    for (uint i = t; i < N; i += gl_WorkGroupSize.x) {
        signal[base + i] = points[i];
    }
}
