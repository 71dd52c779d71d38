#version 450
// A local array is slow to index, and then becomes values.
// fires: yes
// with: unroll_size=0
// after: simplify,split,promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[4] = uint[](x, n, d, 4);
    for (uint i = 0; i < 3; i++) x = x * x + a[i]; // remark: because its counter indexes an array
    result[ID] = x;
}
