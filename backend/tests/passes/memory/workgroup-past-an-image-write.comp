#version 450
#extension GL_KHR_memory_scope_semantics : require
// So does a write to an image.
// fires: yes
#include "../prelude.glsl"
shared uint tile[1024];
layout(binding = 3, r32ui) uniform uimage2D image;
void main() {
    uint id = ID, x = id * 3;
    tile[id] = x;
    imageStore(image, ivec2(id, 0), uvec4(x));
    result[id] = tile[id];
}
