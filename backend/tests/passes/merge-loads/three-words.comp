#version 450
// The fourth may be out of bounds.
// fires: no
// with: vector_loads=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[4 * x] + source[4 * x + 1] * source[4 * x + 2];
    result[ID] = x;
}
