#version 450
// Each product goes as far out as its operands allow.
// fires: yes
// ir: IMul ... loop ... IMul ... loop
// no ir: loop ... loop ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    for (uint j = 0; j < n; j++)
        for (uint i = 0; i < d; i++) x += (k * k) ^ i ^ (k * j);
    result[ID] = x;
}
