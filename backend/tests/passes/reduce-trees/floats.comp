#version 450
// Floats meet in the same pairs.
// fires: yes
// with: cpu subgroups
// after: simplify,dce,barriers
// spvhone: --exact
// ir: ShuffleXor
// no ir: GroupNonUniformFAdd
#include "../prelude.glsl"
shared float tile[16];
void main() {
    tile[ID] = source[ID] / 7.0;
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s];
        barrier();
    }
    result[ID] = floatBitsToUint(tile[0]) + ID;
}
