#version 450
#extension GL_KHR_memory_scope_semantics : require
// But not an atomic whose semantics name that memory.
// fires: no
#include "../prelude.glsl"
shared uint tile[1024];
layout(binding = 3) buffer Count { uint count; };
void main() {
    uint id = ID, x = id * 3;
    tile[id] = x;
    atomicAdd(count, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    result[id] = tile[id];
}
