#version 450
// The exits that depend on data stay.
// fires: yes
// after: simplify,dce
// ir: if ... if ... if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < 3; i++) { // remark: loop of at most 3 iterations unrolled
        if (source[ID + i] < 30) break;
        x = x * x + i;
    }
    result[ID] = x;
}
