#version 450
#include "../../prelude.glsl"
void main() {
    uint x = 100;
    for (uint i = 0; i < 200; i++) if (x > 30) x = source[ID + i];
    result[ID] = x;
}
