#version 450
// The reciprocal would be needed anew each time, or the driver makes it.
// fires: no
// with: divide_uniform=1 divide_invariant=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x += source[ID + i] / (i + 1) + x / 7;
    result[ID] = x;
}
