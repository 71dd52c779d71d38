#version 450
// The hint is honoured.
// fires: no
// with: flatten_cost=24
// spirv: DontFlatten
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[dont_flatten]] if (x < 5) x *= x;
    result[ID] = x;
}
