#version 450
// The last step is left out.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 1; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s];
        barrier();
    }
    result[ID] = tile[0] + ID;
}
