#version 450
// A sum may carry into the next subgroup.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    if (ID < 15) result[ID] = tile[ID + 1];
}
