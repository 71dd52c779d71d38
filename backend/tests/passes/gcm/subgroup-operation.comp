#version 450
// It depends on the invocations that run it, so it neither sinks nor leaves the loop.
// fires: no
// ir: GroupNonUniformIAdd ... loop ... GroupNonUniformUMax
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint total = subgroupAdd(x), k = ID;
    for (uint i = 0; i < k; i++) x += subgroupMax(k);
    if (x > 8) other[ID] = total;
    result[ID] = x;
}
