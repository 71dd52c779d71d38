#version 450
// Each continue path has its own copy of one step.
// fires: yes
// ir: for (
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: for-loop recovered
        if (i >= n) break;
        if (source[i] < 50) { other[ID] = i; i = i + 1; continue; }
        x = x * x + i;
        i = i + 1;
    }
    result[ID] = x;
}
