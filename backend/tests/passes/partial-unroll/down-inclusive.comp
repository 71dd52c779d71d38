#version 450
// The stricter bound must not wrap around.
// fires: yes
// with: partial_factor=4
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (int i = int(n); i >= 1; i -= 2) x = x * x + uint(i); // remark: unrolled by 4
    result[ID] = x;
}
