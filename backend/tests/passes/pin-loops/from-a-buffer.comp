#version 450
// The driver puts no value of a storage buffer into the code.
// fires: no
// with: pinned_cost=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint k = 0; k < source[0]; k++) x = x * x + source[k];
    result[ID] = x;
}
