#version 450
// Two rows share the reads of the vector.
// fires: yes
// with: groups=4 coarsen_x=2
// no ir: for ... for (
// spvhone: --groups 4 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uint sum = 0, row = gl_WorkGroupID.x;
    for (uint k = ID; k < 50; k += 16) sum += source[50 * row + k] * source[200 + k];
    if (sum % 2 == 0) result[gl_GlobalInvocationID.x] = sum;
}
