#version 450
// An atomic whose result is unused, and a barrier.
// fires: no
// before: promote,simplify
#include "../prelude.glsl"
void main() {
    uint x = ID;
    atomicAdd(other[0], 1);
    barrier();
    result[ID] = x;
}
