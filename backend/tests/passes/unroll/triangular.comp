#version 450
// The inner count is known once the outer loop is unrolled.
// fires: yes
// after: simplify,dce,unroll,simplify,dce
// no ir: loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < 3; i++)
        for (uint j = i; j < 3; j++) x = x * x + j;
    result[ID] = x;
}
