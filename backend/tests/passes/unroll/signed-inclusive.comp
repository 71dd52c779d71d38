#version 450
// Through zero, up to and with the bound.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (int i = -2; i <= 1; i++) x = x * x + uint(i); // remark: loop of 4 iterations unrolled
    result[ID] = x;
}
