#version 450
// A sum of two of the products is used too.
// fires: no
// with: dot-product
// before: inline,promote,simplify,dce,unroll,simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = source[ID] * 0x9e3779b9u, y = source[ID + 16] * 0x85ebca6bu;
    uint low = (x & 255u) * (y & 255u) + (x >> 8 & 255u) * (y >> 8 & 255u);
    other[ID] = low;
    result[ID] = low + (x >> 16 & 255u) * (y >> 16 & 255u) + (x >> 24) * (y >> 24);
}
