#version 450
// Only the range of the bound is known.
// with: unroll_size=1000
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < (ID & 3); i++) x = x * x + i; // remark: loop of at most 3 iterations unrolled
    result[ID] = x;
}
