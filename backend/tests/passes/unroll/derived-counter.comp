#version 450
// The test reads a value that is derived from the counter.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; 3 * i + 1 < 8; i++) x = x * x + i; // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
