#version 450
// Both indices stay within four neighbours.
// fires: yes
// with: cpu subgroups
// after: promote,simplify,dce
// ir: GroupNonUniformShuffle
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    result[ID] = tile[ID ^ 1] + 3 * tile[(ID & ~3u) + (source[ID] & 3)] + 5 * tile[ID];
}
