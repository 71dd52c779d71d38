#version 450
// The loop may not run, so its test guards the load.
// fires: yes
// ir: if ... Load ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + other[ID]; // remark: invariant load hoisted out of its loop
    result[ID] = x;
}
