#version 450
// An unsigned counter ends the loop by becoming huge.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 2; i < 3; i--) x = x * x + i; // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
