#version 450
// The target allows fewer.
// fires: no
// with: continues=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { // remark: 2 continue paths kept: this target removes at most 1
        if (source[ID + i] < 30) continue;
        x += i;
        if (x > 20) x -= 3; else continue;
        x *= x;
    }
    result[ID] = x;
}
