#version 450
// It would run many times there.
// fires: no
// ir: IMul ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID], product = k * k;
    for (uint i = 0; i < n; i++) if (x < 50) x += product;
    result[ID] = x;
}
