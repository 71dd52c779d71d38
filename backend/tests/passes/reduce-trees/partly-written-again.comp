#version 450
// Only some invocations overwrite theirs.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    for (uint s = 8; s > 0; s >>= 1) {
        if (ID < s) tile[ID] += tile[ID + s];
        barrier();
    }
    if (ID > 3) tile[ID] = 0;
    barrier();
    result[ID] = tile[15 - ID];
}
