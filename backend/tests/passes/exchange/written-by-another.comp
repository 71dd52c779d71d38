#version 450
// An element is not written by its owner.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[15 - ID] = source[ID];
    barrier();
    result[ID] = tile[ID ^ 1];
}
