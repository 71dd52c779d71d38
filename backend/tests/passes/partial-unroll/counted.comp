#version 450
// The second loop does what is left.
// fires: yes
// with: partial_factor=2
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + source[i]; // remark: unrolled by 2, with a second loop for the rest
    result[ID] = x;
}
