#version 450
// That arm writes a buffer that may be the same.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = other[ID];
    if (k < 50) other[ID] = k * k; else result[ID + 16] = 1;
    x = other[ID];
    result[ID] = x;
}
