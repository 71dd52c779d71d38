#version 450
// A hint that cannot be followed gets a remark.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[unroll]] for (uint i = 0; i < n; i++) x = x * x + i; // remark: despite its Unroll hint
    result[ID] = x;
}
