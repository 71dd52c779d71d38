#version 450
// The exit depends on data, and the loop only computes.
// fires: yes
// with: partial_factor=1 predicated_factor=2
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    while (x < 1000) x = x * x + 2; // remark: with its exits turned into selects
    result[ID] = x;
}
