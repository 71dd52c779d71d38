#version 450
// It leaves the loop.
// fires: yes
// ir: IMul ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    for (uint i = 0; i < n; i++) x += (k * k) ^ i; // remark: invariant arithmetic hoisted out of the loop
    result[ID] = x;
}
