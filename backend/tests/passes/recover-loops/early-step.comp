#version 450
// The body uses the stepped value, so the step is made again at the end.
// fires: yes
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: for-loop recovered
        if (i >= n) break;
        i = i + 1;
        x = x * x + source[i];
    }
    result[ID] = x;
}
