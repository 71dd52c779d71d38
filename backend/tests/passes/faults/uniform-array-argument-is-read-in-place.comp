// A uniform array that is passed by value is indexed in place.
// with: env=vulkan1.2
// no ir: Variable
// no ir: %Rig = Load
// like: like/uniform-array-argument.comp
#version 450
layout(local_size_x = 64) in;
struct Rig { mat4 joints[96]; };
layout(binding = 0) uniform Skin { Rig rig; };
layout(binding = 1) buffer V { vec4 v[]; };
vec4 place(Rig r, uint j, vec4 p) { return r.joints[j] * p; }
void main() { uint i = gl_GlobalInvocationID.x; v[i] = place(rig, i % 96u, v[i]); }
