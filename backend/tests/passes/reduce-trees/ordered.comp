#version 450
// A step in which the two sides differ.
// fires: yes
// with: cpu subgroups
// after: simplify,dce,barriers
// no ir: GroupNonUniformIAdd
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] = d * tile[ID] + tile[ID + s];
        barrier();
    }
    result[ID] = tile[0] + ID;
}
