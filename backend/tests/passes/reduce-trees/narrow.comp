#version 450
// The tree is narrower than a subgroup.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 2; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s];
        barrier();
    }
    result[ID] = tile[0] + ID;
}
