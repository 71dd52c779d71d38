#version 450
// Neighbours use neighbouring words already.
// fires: no
// with: nvidia
#include "../prelude.glsl"
shared uint tile[16][16];
void main() {
    for (uint k = 0; k < 16; k++) tile[k][ID] = source[16 * k + ID];
    barrier();
    for (uint k = 0; k < 16; k++) result[16 * k + ID] = tile[15 - k][15 - ID];
}
