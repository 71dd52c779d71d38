#version 450
// Its last subgroup would not be full.
// fires: no
// with: cpu subgroups
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 5, local_size_y = 3) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uvec3 id = gl_GlobalInvocationID;
    result[ID] = source[id.y] * id.x + gl_WorkGroupSize.y + gl_LocalInvocationID.z;
}
