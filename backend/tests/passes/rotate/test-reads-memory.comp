#version 450
// Only a test that just computes is copied.
// fires: no
// with: rotate_size=12
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; source[ID + i] > 20; i++) x = x * x + i;
    result[ID] = x;
}
