#version 450
// The counter of a reduction.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 8; i > 0; i >>= 1) x = x * x + i; // remark: loop of 4 iterations unrolled
    result[ID] = x;
}
