#version 450
// The next round of a loop reads the partial results.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    tile[ID] = 0;
    for (uint round_ = 0; round_ < d; round_++) {
        tile[ID] += source[ID + round_];
        barrier();
        for (uint s = 8; s > 0; s >>= 1) {
            if (ID < s) tile[ID] += tile[ID + s];
            barrier();
        }
    }
    result[ID] = tile[0] + ID;
}
