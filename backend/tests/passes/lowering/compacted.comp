#version 450
// The first loop folds away and leaves enough dead nodes for the rest to be compacted.
// like: like/compacted.comp
#include "../prelude.glsl"
void main() {
    uint k = 1, sum = 0, seen[4] = uint[](0, 0, 0, 0);
    [[unroll]] for (uint i = 0; i < 8000; i++) k = ((k * 5 + i) ^ (k >> 3)) * 3 + (k << 7) + (i & 5) * i; // remark: as its hint asks
    for (uint i = 0; i < n; i++) {
        switch (source[i + ID] & 3) {
        case 0: sum += k;
        case 1: seen[i & 3] = sum; break;
        case 2: continue;
        default: if (source[i] > 90) { result[ID] = sum; return; }
        }
        sum = sum * 3 + i;
    }
    result[ID] = sum + seen[ID & 3];
}
