#version 450
// The counter is declared outside the loop, where its last value is read.
// fires: yes
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: for-loop recovered
        if (i >= n) break;
        x = x * x + source[i];
        i = i + 3;
    }
    x += i;
    result[ID] = x;
}
