#version 450
// Two jumps to one place become one.
// fires: yes
// with: join_cost=8
// no ir: if ... if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) {
        if (x == i) continue;
        if (x + i > 20) continue;
        other[ID] += i;
    }
    result[ID] = x;
}
