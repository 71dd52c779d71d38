#version 450
// The reciprocal of 7 takes 33 bits, and that of 10 takes 32.
// fires: yes
// with: divide_constant=1
// after: simplify,dce
// no ir: UDiv
// no ir: UMod
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID] * 0x9e3779b9u;
    x = k / 7 + k % 10; // remark: division by a constant value
    result[ID] = x;
}
