#version 450
// The index is uniform only among the invocations that take the branch, so the access stays in it.
// fires: yes
// ir: loop ... if ... AccessChain %tables
#include "../prelude.glsl"
layout(binding = 3) readonly buffer Table { uint value; } tables[2];
void main() {
    uint x = ID;
    uint which = ID / 8;
    for (uint i = 0; i < n; i++) if (which == d - 6) x += tables[which].value;
    result[ID] = x;
}
