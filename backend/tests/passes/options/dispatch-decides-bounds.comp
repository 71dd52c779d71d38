#version 450
// The counts and the length decide the test.
// with: groups=4 length=1024
// no ir: ULessThan
// no ir: ArrayLength
// spvhone: --groups 4 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id < uint(source.length())) result[id] = source[id] * gl_NumWorkGroups.x;
}
