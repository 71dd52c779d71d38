#version 450
// The count is a push constant.
// fires: yes
// with: pinned_cost=4
// spirv: DontUnroll
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint k = 0; k < n + 1; k++) x = x * x + source[k];
    result[ID] = x;
}
