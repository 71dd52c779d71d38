#version 450
// Only the other half is read from memory.
// fires: yes
// with: cpu
// after: promote,simplify,dce
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = source[ID];
    for (uint half_ = 8; half_ > 0; half_ /= 2) {
        barrier();
        if (ID < half_) tile[ID] += tile[ID + half_];
    }
    result[ID] = tile[ID];
}
