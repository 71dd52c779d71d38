#version 450
// The partial results are overwritten before they are read.
// fires: yes
// with: cpu subgroups
// after: simplify,dce,barriers
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] = max(tile[ID], tile[ID + s]);
        barrier();
    }
    uint most = tile[0];
    barrier();
    tile[ID] = most - source[ID];
    barrier();
    result[ID] = tile[15 - ID];
}
