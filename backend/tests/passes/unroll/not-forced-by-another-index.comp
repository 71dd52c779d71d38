#version 450
// The index is no induction variable.
// fires: no
// with: unroll_size=0
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[4] = uint[](x, n, d, 4);
    for (uint i = 0; i < 4; i++) x = x * x + a[x & 3]; // remark: that would leave more than 0 instructions
    result[ID] = x;
}
