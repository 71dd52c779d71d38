#version 450
// Two loops would part the invocations.
// fires: no
// with: unswitch_size=100
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < d; i++) if (ID > 5) x += source[i]; else x *= x;
    result[ID] = x;
}
