#version 450
// One invocation adds for all.
// fires: yes
// with: cpu subgroups
// ir: GroupNonUniformIAdd ... Elect ... AtomicIAdd
#include "../prelude.glsl"
void main() {
    if (source[ID] > 30) atomicAdd(result[d], source[ID]);
}
