#version 450
// The option spares a loop that only computes.
// fires: yes
// with: opengl-safe-loops
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + i; // remark: for-loop recovered
    result[ID] = x;
}
