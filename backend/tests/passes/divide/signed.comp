#version 450
// With a negative divisor, and dividends of both signs.
// fires: yes
// with: divide_invariant=1
// after: simplify,dce
// no ir: SDiv
#include "../prelude.glsl"
void main() {
    uint x = ID;
    int divisor = -int(d);
    for (uint i = 0; i < n; i++) x += uint((int(source[ID + i]) - 50) / divisor);
    result[ID] = x;
}
