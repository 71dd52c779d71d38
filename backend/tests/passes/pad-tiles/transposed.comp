#version 450
// Each row gets one more word.
// fires: yes
// with: nvidia
// module: %uint_17
#include "../prelude.glsl"
shared uint tile[16][16];
void main() {
    for (uint k = 0; k < 16; k++) tile[k][ID] = source[16 * k + ID];
    barrier();
    for (uint k = 0; k < 16; k++) result[16 * k + ID] = tile[ID][k];
}
