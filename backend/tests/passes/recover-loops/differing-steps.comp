#version 450
// The paths do not agree on the step.
// fires: no
// no ir: for (
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: its paths step the counter differently
        if (i >= n) break;
        if (source[i] < 50) { other[ID] = i; i = i + 2; continue; }
        x = x * x + i;
        i = i + 1;
    }
    result[ID] = x;
}
