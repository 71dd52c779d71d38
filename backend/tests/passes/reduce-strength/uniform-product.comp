#version 450
// On a scalar unit it is as cheap as a sum.
// fires: no
// with: reduce_strength=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint stride = d;
    for (uint i = 0; i < n; i++) x ^= source[i * stride];
    result[ID] = x;
}
