#version 450
// Identities go, and equal values become one.
// fires: yes
// after: dce
// no ir: IMul ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID], zero = 0;
    x = (x * k + zero) ^ ((k * x) >> 1) ^ (k - k);
    result[ID] = x;
}
