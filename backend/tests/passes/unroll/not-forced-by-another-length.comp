#version 450
// The loop covers only a part of the array.
// fires: no
// with: unroll_size=0
#include "../prelude.glsl"
shared uint cells[16];
void main() {
    uint x = ID;
    cells[x] = source[x];
    barrier();
    for (uint i = 0; i < 3; i++) x = x * x + cells[i]; // remark: that would leave more than 0 instructions
    result[ID] = x;
}
