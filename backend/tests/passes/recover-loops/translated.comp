#version 450
// An endless loop with a break at the top and an add at the bottom.
// fires: yes
// ir: for (
// glsl: for (uint i = 0u; ... .n ... ; ... i++)
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: for-loop recovered
        if (i >= n) break;
        x = x * x + source[i];
        i = i + 1;
    }
    result[ID] = x;
}
