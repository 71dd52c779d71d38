#version 450
layout(local_size_x = 64) in;
struct Rig { mat4 joints[96]; };
layout(binding = 0) uniform Skin { Rig rig; };
layout(binding = 1) buffer V { vec4 v[]; };
void main() { uint i = gl_GlobalInvocationID.x; v[i] = rig.joints[i % 96u] * v[i]; }
