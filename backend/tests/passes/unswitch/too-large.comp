#version 450
// The copy would cost too much.
// fires: no
// with: unswitch_size=5
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < d; i++) if (n > 5) x += source[i]; else x *= x;
    result[ID] = x;
}
