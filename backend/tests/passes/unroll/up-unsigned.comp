#version 450
// The plain counted loop.
// fires: yes
// after: simplify,dce
// no ir: loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < 3; i++) x = x * x + i; // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
