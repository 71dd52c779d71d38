#version 450
// An invocation writes the slot of its neighbour.
// fires: no
// with: cpu
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = 1;
    barrier();
    tile[ID ^ 1] = source[ID];
    barrier();
    result[ID] = tile[ID];
}
