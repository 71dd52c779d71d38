#version 450
// The first orders the reads of one trip before the writes of the next.
// fires: no
// with: subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    for (uint i = 0; i < n; i++) {
        barrier();
        tile[ID] = source[ID + i];
        barrier();
        result[ID] += tile[ID ^ 9];
    }
}
