#version 450
// The address depends on the way that an invocation took.
// fires: no
// with: cpu subgroups flatten_cost=0
#include "../prelude.glsl"
void main() {
    uint at = 0;
    if (source[ID] > 30) at = d;
    atomicAdd(result[at], ID);
}
