#version 450
// The loop follows links.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    while (true) { // remark: its test reads no counter
        if (x > 3000) break;
        x = 100 + source[x] + (x | 1);
    }
    result[ID] = x;
}
