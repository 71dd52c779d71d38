#version 450
// The same for a store, with a derived index.
// fires: yes
// with: unroll_size=0
// after: simplify,split,promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[6];
    for (uint i = 0; i < 3; i++) a[2 * i + 1] = x * x + i; // remark: because its counter indexes an array
    x = a[1] * a[5];
    result[ID] = x;
}
