#version 450
// It lifts the cost limit, and cannot make a store safe.
// fires: yes
// with: flatten_cost=0
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[flatten]] if (x < 5) x *= x;
    [[flatten]] if (x < 9) other[ID] = 1; // remark: despite its Flatten hint
    result[ID] = x;
}
