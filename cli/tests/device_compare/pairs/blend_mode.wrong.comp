#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint mode; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    switch (mode) {
    case 1u: b[i] -= a[i]; break;
    case 3u: b[i] = max(a[i], b[i]); break;
    default: b[i] += a[i]; break;
    }
}
