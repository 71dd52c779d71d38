#version 450
// A step on other pairs could divide by zero.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += 1000 / (tile[ID + s] + 1);
        barrier();
    }
    result[ID] = tile[0] + ID;
}
