// fires: yes
// with: env=vulkan1.2
// after: simplify,dce
// no ir: Variable
#version 450
#include "../prelude.glsl"
struct Rig { uint count; uint joints[80]; };
layout(binding = 3) readonly buffer Skin { Rig rig; };
uint inner(uint joints[80], uint j) { return joints[j % 80]; }
uint outer(Rig r, uint j) { return r.joints[(j + 1) % 80] + inner(r.joints, j); }
void main() { result[ID] = outer(rig, source[ID]); }
