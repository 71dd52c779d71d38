#version 450
// A GPU driver may unroll this loop in part.
// fires: no
// with: pinned_cost=64
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint k = 0; k < n; k++) x = x * x + source[k];
    result[ID] = x;
}
