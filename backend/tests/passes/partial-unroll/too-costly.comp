#version 450
// Two iterations are over the limit.
// fires: no
// with: partial_factor=4 partial_cost=2 predicated_cost=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + i;
    result[ID] = x;
}
