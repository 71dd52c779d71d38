#version 450
// The order of a sum of integers does not matter.
// fires: yes
// with: cpu subgroups
// after: simplify,dce,barriers
// ir: GroupNonUniformIAdd
// no ir: loop
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s];
        barrier();
    }
    result[ID] = tile[0] + ID;
}
