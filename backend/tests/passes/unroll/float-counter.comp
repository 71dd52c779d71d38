#version 450
// Its steps are exact.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (float t = 0.0; t < 1.0; t += 0.25) x = x * x + uint(8.0 * t); // remark: loop of 4 iterations unrolled
    result[ID] = x;
}
