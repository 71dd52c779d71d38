#version 450
// Invocations leave the loop with different counts.
// fires: no
// with: cpu subgroups
#include "../prelude.glsl"
void main() {
    uint at = 0;
    while (source[at] % 16 != ID && at < 99) at++;
    atomicAdd(result[at], ID);
}
