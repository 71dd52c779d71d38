// A uniform array passed by value and indexed at run time is read in place:
// the output has no Function variable and no load of the whole array or struct.
// with: env=vulkan1.1
// no ir: Variable
// no ir: %Rig = Load
// no device: it does not run alone
#version 450
struct Rig { mat4 joints[96]; vec4 tints[96]; };
layout(binding = 0) uniform Skin { Rig rig; };
layout(location = 0) in vec4 position;
layout(location = 1) in uvec2 bone;
vec4 place(Rig r, uint j, vec4 p) { return r.joints[j] * p; }
void main() { gl_Position = place(rig, bone.x, position) + place(rig, bone.y, position); }
