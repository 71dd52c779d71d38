#version 450
// An iteration past the exit would store.
// fires: no
// with: partial_factor=4 predicated_factor=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { if (x > 100) break; other[ID] = x *= x; }
    result[ID] = x;
}
