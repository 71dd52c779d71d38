#version 450
// The later words may be out of bounds where it is taken.
// fires: no
// with: vector_loads=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[4 * x] + source[4 * x + 1];
    if (k > 150) return;
    x = k + source[4 * x + 2] * source[4 * x + 3];
    result[ID] = x;
}
