#version 450
// One may end where the other goes on.
// fires: no
// with: groups=4 coarsen_x=2
// spvhone: --groups 4 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    if (source[gl_WorkGroupID.x] > 50) return;
    result[gl_GlobalInvocationID.x] = source[ID];
}
