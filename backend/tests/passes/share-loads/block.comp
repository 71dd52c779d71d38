#version 450
// Sixteen invocations read one word.
// fires: yes
// with: cpu subgroups
// before: inline,promote,simplify,number-lanes,simplify,dce
// ir: BroadcastFirst
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[ID] = source[gl_GlobalInvocationID.x / 16] + ID;
}
