#version 450
// Both arms run.
// fires: yes
// with: flatten_cost=24
// ir: Select
// no ir: if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (source[ID] < 50) x *= x; else x += 3;
    result[ID] = x;
}
