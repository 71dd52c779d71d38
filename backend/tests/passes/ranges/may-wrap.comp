#version 450
// The sum can pass 2^32, and the signed value can be negative.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    x = max(k + 5, 5) + uint(int(k) / 3) + min(k & 15, 14);
    result[ID] = x;
}
