#version 450
// The author asks for the opposite.
// fires: no
// with: pinned_cost=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[unroll]] for (uint k = 0; k < n; k++) x = x * x + source[k];
    result[ID] = x;
}
