#version 450
// Nothing reads the slot of another.
// fires: yes
// with: cpu
// after: promote,simplify,dce
// no ir: %tile
#include "../prelude.glsl"
shared uint tile[2][16];
void main() {
    tile[0][ID] = source[ID];
    tile[1][ID] = ID;
    barrier();
    result[ID] = tile[0][ID] * tile[1][ID];
}
