#version 450
// A store could come between.
// fires: no
// with: vector_loads=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = other[4 * x] + other[4 * x + 1] * other[4 * x + 2] + other[4 * x + 3];
    result[ID] = x;
}
