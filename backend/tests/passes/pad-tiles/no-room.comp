#version 450
// The device may have no more memory.
// fires: no
// with: nvidia workgroup_bytes=1080
#include "../prelude.glsl"
shared uint tile[16][16];
void main() {
    for (uint k = 0; k < 16; k++) tile[k][ID] = source[16 * k + ID];
    barrier();
    for (uint k = 0; k < 16; k++) result[16 * k + ID] = tile[ID][k];
}
