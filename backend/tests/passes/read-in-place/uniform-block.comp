// Before SPIR-V 1.4 a copy is made element by element.
// fires: yes
// after: simplify,dce
// no ir: Variable
#version 450
#include "../prelude.glsl"
struct Rig { uint count; uint joints[80]; };
layout(binding = 3) uniform Skin { Rig rigs[2]; };
uint place(Rig rig, uint j) { return rig.joints[j % 80] + rig.count; }
void main() { result[ID] = place(rigs[n & 1], source[ID]); }
