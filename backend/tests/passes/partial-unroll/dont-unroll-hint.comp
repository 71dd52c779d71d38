#version 450
// The hint is honoured.
// fires: no
// with: partial_factor=4 predicated_factor=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[dont_unroll]] for (uint i = 0; i < n; i++) x = x * x + i;
    result[ID] = x;
}
