#version 450
// The arms leave that memory alone.
// fires: yes
// no ir: if ... Load
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = other[ID];
    if (k < 50) other[ID + 16] = 1;
    x = other[ID] + k;
    result[ID] = x;
}
