#version 450
// The index stands at the third level of an access chain.
// fires: yes
// with: unroll_size=0
// after: simplify,split,promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
struct Row { uint head; uint cells[3]; };
void main() {
    uint x = ID;
    Row rows[2];
    for (uint i = 0; i < 3; i++) rows[1].cells[i] = x * x + i; // remark: because its counter indexes an array
    x = rows[1].cells[2];
    result[ID] = x;
}
