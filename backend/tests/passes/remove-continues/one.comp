#version 450
// The rest of the body moves into the other arm.
// fires: yes
// no ir: block
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { // remark: continue turned into if/else (1 in all)
        if (source[ID + i] < 50) { other[ID] = i; continue; }
        x = x * x + i;
    }
    result[ID] = x;
}
