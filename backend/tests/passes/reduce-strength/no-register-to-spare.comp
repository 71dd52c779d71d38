#version 450
// The second counter and its step take two.
// fires: no
// with: reduce_strength=2 registers=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint stride = ID;
    for (uint i = 0; i < n; i++) x ^= source[i * stride];
    result[ID] = x;
}
