#version 450
// An element changes.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[4] = uint[](2, 3, 5, 7);
    a[n & 3] = 1;
    x = a[x & 3];
    result[ID] = x;
}
