#version 450
// GPU drivers do it themselves.
// fires: no
// with: vector_loads=0
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[4 * x] + source[4 * x + 1] * source[4 * x + 2] + source[4 * x + 3];
    result[ID] = x;
}
