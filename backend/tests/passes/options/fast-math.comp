#version 450
// Inexact rewrites are allowed, except on precise values.
// with: fast-math
// no ir: Pow
// ir: FDiv
// no ir: FDiv ... FDiv
#include "../prelude.glsl"
void main() {
    uint x = ID;
    float f = float(source[ID] + 1);
    precise float exact = f / 7.0;
    x = uint(pow(f, 2.0) + f / 3.0 + 0.1) + uint(exact + 0.05);
    result[ID] = x;
}
