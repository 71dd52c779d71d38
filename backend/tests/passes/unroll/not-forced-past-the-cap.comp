#version 450
// Forcing lifts the cost limit, and not the cap on iterations.
// fires: no
// with: unroll_trips=3
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[4] = uint[](x, n, d, 4);
    for (uint i = 0; i < 4; i++) x = x * x + a[i]; // remark: not known to end within 3 iterations
    result[ID] = x;
}
