#version 450
// Constructs get parameters and results.
// fires: yes
// after: simplify,dce
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uvec2 pair = uvec2(1, 2);
    for (uint i = 0; i < n; i++) if (source[i] < 50) pair.x += i; else pair = pair.yx;
    x += pair[x & 1];
    result[ID] = x;
}
