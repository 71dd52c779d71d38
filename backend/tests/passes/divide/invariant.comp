#version 450
// A quotient and a remainder share their multiplication.
// fires: yes
// with: divide_invariant=1
// after: simplify,dce
// no ir: UMulExtended ... UMulExtended
// no ir: UMod
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) {
        uint k = source[ID + i] * 0x9e3779b9u;
        x += k / d + k % d; // remark: division by an invariant value
    }
    result[ID] = x;
}
