#version 450
// Words are as wide as the device allows.
// fires: no
// with: cpu
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uvec4 v = source[ID];
    result[ID] = v.x + v.y * v.z + v.w;
}
