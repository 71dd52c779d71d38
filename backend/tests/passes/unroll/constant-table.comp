#version 450
// The table folds away.
// fires: yes
// with: unroll_size=0
// after: simplify,dce
// no ir: Variable
#include "../prelude.glsl"
const uint WEIGHTS[3] = uint[](13, 17, 19);
void main() {
    uint x = ID;
    for (uint i = 0; i < 3; i++) x = x * x + WEIGHTS[i]; // remark: because its counter indexes an array
    result[ID] = x;
}
