#version 450
// A word is left out after each 32.
// fires: yes
// with: nvidia
// module: %uint_264
#include "../prelude.glsl"
shared uint tile[256];
void main() {
    for (uint k = 0; k < 16; k++) tile[16 * k + ID] = source[16 * k + ID];
    barrier();
    for (uint k = 0; k < 16; k++) result[16 * k + ID] = tile[16 * ID + k];
}
