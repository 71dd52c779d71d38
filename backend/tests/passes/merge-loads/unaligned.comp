#version 450
// The first word need not be at a multiple of 16 bytes.
// fires: no
// with: vector_loads=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[2 * x] + source[2 * x + 1] * source[2 * x + 2] + source[2 * x + 3];
    result[ID] = x;
}
