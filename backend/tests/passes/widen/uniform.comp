#version 450
// One address for all is a plain load.
// fires: no
// with: cpu int64
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uvec2 source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[ID] = source[gl_WorkGroupID.x].x + source[gl_WorkGroupID.x].y * ID + uint(length(source[1]));
}
