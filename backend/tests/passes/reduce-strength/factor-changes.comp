#version 450
// The other factor is no invariant.
// fires: no
// with: reduce_strength=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x += i * x;
    result[ID] = x;
}
