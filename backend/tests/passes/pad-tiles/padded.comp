#version 450
// The author has seen to it.
// fires: no
// with: nvidia
#include "../prelude.glsl"
shared uint tile[16][17];
void main() {
    for (uint k = 0; k < 16; k++) tile[k][ID] = source[16 * k + ID];
    barrier();
    for (uint k = 0; k < 16; k++) result[16 * k + ID] = tile[ID][k];
}
