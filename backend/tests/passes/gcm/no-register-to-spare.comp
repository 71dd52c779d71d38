#version 450
// Hoisting would lengthen a live range.
// fires: no
// with: registers=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    for (uint i = 0; i < n; i++) x += (k * k) ^ i ^ k;
    result[ID] = x;
}
