#version 450
// The owner is not in the branch, so the shuffle stands before it.
// fires: yes
// with: cpu subgroups
// after: promote,simplify,dce
// ir: GroupNonUniformShuffle ... if
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    barrier();
    if ((ID & 2) == 0) result[ID] = tile[ID | 2];
}
