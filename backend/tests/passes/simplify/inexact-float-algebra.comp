#version 450
// Each of these would change a NaN, an infinity, a signed zero or a rounding.
// fires: no
// before: promote,simplify,dce
// ir: FAdd ... FMul ... FSub ... FDiv
// no spirv: Fma
#include "../prelude.glsl"
void main() {
    uint x = ID;
    float f = float(source[ID]);
    other[ID] = floatBitsToUint(f + 0.0);
    other[ID + 16] = floatBitsToUint(f * 0.0);
    other[ID + 32] = floatBitsToUint(f - f);
    x = uint(f / 3.0 + 0.1);
    result[ID] = x;
}
