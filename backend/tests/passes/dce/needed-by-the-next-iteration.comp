#version 450
// Only the next iteration needs the product, the if and the store to the local.
// fires: no
#include "../prelude.glsl"
void main() {
    uint factor = 1, seen[2] = uint[](0, 0);
    for (uint i = 0; i < n; i++) {
        result[ID] += factor + seen[i & 1];
        if (source[i] > 50) factor *= source[i + 1];
        seen[~i & 1] = source[i + 2];
    }
}
