#version 450
// The counter is multiplied.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 1; i < 50; i *= 3) x = x * x + i; // remark: loop of 4 iterations unrolled
    result[ID] = x;
}
