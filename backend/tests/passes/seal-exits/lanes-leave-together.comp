#version 450
// The counter is uniform.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    do x = source[ID + i]; while (++i < d);
    result[ID] = x;
}
