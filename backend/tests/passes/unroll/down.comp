#version 450
// By a step that does not divide the distance.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (int i = 7; i >= 0; i -= 3) x = x * x + uint(i); // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
