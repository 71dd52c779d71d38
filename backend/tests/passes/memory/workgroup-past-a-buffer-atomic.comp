#version 450
#extension GL_KHR_memory_scope_semantics : require
// An atomic on a buffer leaves workgroup memory as it is.
// fires: yes
#include "../prelude.glsl"
shared uint tile[1024];
layout(binding = 3) buffer Count { uint count; };
void main() {
    uint id = ID, x = id * 3;
    tile[id] = x;
    atomicAdd(count, 1);
    result[id] = tile[id];
}
