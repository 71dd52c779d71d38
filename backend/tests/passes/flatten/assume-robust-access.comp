#version 450
// That promise makes the load safe.
// fires: yes
// with: flatten_cost=1000 robust-access
// no ir: if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (x < 9) x = source[x];
    result[ID] = x;
}
