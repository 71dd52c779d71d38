#version 450
// Shared memory is not slow to index, but the loop covers the array.
// fires: yes
// with: unroll_size=0
// after: simplify,dce
#include "../prelude.glsl"
shared uint cells[3];
void main() {
    uint x = ID;
    if (x < 3) cells[x] = source[x];
    barrier();
    for (uint i = 0; i < 3; i++) x = x * x + cells[i]; // remark: because its counter indexes an array
    result[ID] = x;
}
