#version 450
// Two tests become one branch.
// fires: yes
// with: flatten_cost=24
// no ir: if ... if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (x > 2 && ID * d < 70) other[ID] = 1;
    result[ID] = x;
}
