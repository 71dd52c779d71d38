// A part is aligned only as its scalars are.
// fires: yes
// with: env=vulkan1.2
// after: simplify,dce
// ir: u32 = Load ... [2, 4]
// no device: no input is made for a device address
#version 450
#extension GL_EXT_buffer_reference : require
#include "../prelude.glsl"
struct Rig { uint count; uint joints[80]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Skin { Rig rig; };
layout(binding = 3) uniform Where { Skin skin; };
uint place(Rig rig, uint j) { return rig.joints[j % 80]; }
void main() { result[ID] = place(skin.rig, source[ID]); }
