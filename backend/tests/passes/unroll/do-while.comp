#version 450
// The body runs before the first test.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    do x = x * x + source[i]; while (++i < 3); // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
