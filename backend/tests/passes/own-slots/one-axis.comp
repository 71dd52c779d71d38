#version 450
// The rows of the workgroup share a slot.
// fires: no
// with: cpu
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
shared uint tile[8];
void main() {
    uint x = gl_LocalInvocationID.x;
    if (gl_LocalInvocationID.y == 0) tile[x] = source[x];
    barrier();
    result[ID] = tile[x];
}
