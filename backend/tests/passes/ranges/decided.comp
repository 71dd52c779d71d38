#version 450
// By a mask, a counter and a branch.
// fires: yes
// after: simplify,dce
// no ir: UMin
// no ir: SDiv
// no ir: UMod
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint low = source[ID] & 7;
    for (uint i = 0; i < 40; i++) x += min(i, 63) + min(low, 9) + uint(int(low) / 3);
    if (x < 1000) x %= 1024;
    result[ID] = x;
}
