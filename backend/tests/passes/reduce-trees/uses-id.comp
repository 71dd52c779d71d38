#version 450
// A step depends on who does it.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s] * ID;
        barrier();
    }
    result[ID] = tile[0] + ID;
}
