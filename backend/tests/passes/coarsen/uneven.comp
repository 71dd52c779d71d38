#version 450
// Three cannot be halved.
// fires: no
// with: groups=3 coarsen_x=2
// spvhone: --groups 3 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[gl_GlobalInvocationID.x] = source[ID];
}
