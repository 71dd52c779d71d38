#version 450
// The owner may have returned.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    if ((ID & 1) == 1) return;
    result[ID] = tile[ID ^ 1];
}
