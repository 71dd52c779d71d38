#version 450
// A moved value keeps its mark.
// may lack: NonUniformIndexing
// fires: yes
// ir: #NonUniform ... loop
// with: env=vulkan1.2 hoist_free=1
#extension GL_EXT_nonuniform_qualifier : require
#include "../prelude.glsl"
layout(binding = 3) readonly buffer Table { uint value; } tables[2];
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x += tables[nonuniformEXT(ID & 1)].value;
    result[ID] = x;
}
