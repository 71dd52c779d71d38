#version 450
// The partner may be in another subgroup.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    result[ID] = tile[ID ^ 8];
}
