#version 450
// The driver keeps that for each lane.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < ID; i++) x = x * x + source[i];
    result[ID] = x;
}
