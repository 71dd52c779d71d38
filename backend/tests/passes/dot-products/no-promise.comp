#version 450
// The device may lack the instruction.
// fires: no
// before: inline,promote,simplify,dce,unroll,simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = source[ID] * 0x9e3779b9u, y = source[ID + 16] * 0x85ebca6bu;
    int sum = 5;
    for (int k = 0; k < 32; k += 8) sum += bitfieldExtract(int(x), k, 8) * bitfieldExtract(int(y), k, 8);
    result[ID] = sum;
}
