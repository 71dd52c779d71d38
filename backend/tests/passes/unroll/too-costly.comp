#version 450
// Nothing forces it past the cost limit.
// fires: no
// with: unroll_size=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < 4; i++) x = x * x + i; // remark: that would leave more than 4 instructions
    result[ID] = x;
}
