#version 450
// The counter picks a column.
// fires: yes
// with: unroll_size=0
// after: simplify,split,promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    mat2 m = mat2(x, n, d, 1);
    for (uint i = 0; i < 2; i++) x += uint(m[i].y); // remark: because its counter indexes an array
    result[ID] = x;
}
