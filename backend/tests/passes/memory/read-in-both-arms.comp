#version 450
// It is read once before them.
// fires: yes
// no ir: if ... Load
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    if (k < 50) x = other[k] * 3; else x += other[k];
    result[ID] = x;
}
