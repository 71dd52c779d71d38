#version 450
// No one part is meant.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[2];
    a[0] = n; a[1] = d;
    x = a[x & 1];
    result[ID] = x;
}
