#version 450
// Nothing is unrolled, and a function with two calls stays.
// with: size
// spirv: OpLoopMerge
// spirv: OpFunctionCall
#include "../prelude.glsl"
uint mixed(uint a) { for (uint i = 0; i < 4; i++) a = (a * a + source[i]) ^ (a >> 3) ^ (a << d); return a; }
void main() {
    uint x = ID;
    x = mixed(x) + mixed(n);
    result[ID] = x;
}
