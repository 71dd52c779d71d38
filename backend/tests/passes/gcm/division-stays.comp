#version 450
// The divisor may be zero where the loop does not run.
// fires: no
// ir: loop ... UDiv
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID], count = n;
    for (uint i = 0; i < count; i++) x += (k / count) ^ i;
    result[ID] = x;
}
