#version 450
// Integers, vectors and GLSL.std.450.
// fires: yes
// ir: Store ... 4294967295u
// no ir: Length
#include "../prelude.glsl"
void main() {
    uint x;
    int a = -7;
    vec2 v = vec2(3.0, 4.0);
    x = uint(a / 2 + int(length(v)) + (a >> 1) + clamp(a, 1, 9));
    result[ID] = x;
}
