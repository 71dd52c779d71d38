#version 450
// Until one back edge is left.
// fires: yes
// with: continues=2
// no ir: block
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { // remark: (2 in all)
        if (source[ID + i] < 30) continue;
        x += i;
        if (x > 20) x -= 3; else continue;
        x *= x;
    }
    result[ID] = x;
}
