#version 450
// With the counter on the right of the comparison.
// fires: yes
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 2; 8 != i; i += 2) x = x * x + i; // remark: loop of 3 iterations unrolled
    result[ID] = x;
}
