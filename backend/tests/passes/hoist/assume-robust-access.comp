#version 450
// The same needs no check under that promise.
// fires: yes
// with: robust-access
// no ir: ArrayLength
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++)
        if (i != ID) x = x * x + source[ID]; // remark: invariant load hoisted out of its loop
    result[ID] = x;
}
