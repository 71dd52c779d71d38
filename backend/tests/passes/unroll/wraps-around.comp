#version 450
// The counter passes 2^32.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0xfffffffeu; i != 1; i++) x = x * x + i; // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
