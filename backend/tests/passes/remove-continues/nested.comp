#version 450
// Both arms of the outer if reach the rest of the body.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { // remark: it would take a flag or a copy of the body
        if (source[ID + i] < 70) {
            other[ID] = i;
            if (x > 5) continue;
            x += 2;
        }
        x = x * x + i;
    }
    result[ID] = x;
}
