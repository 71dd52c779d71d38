#version 450
// Only the subgroup need wait.
// fires: yes
// with: subgroups
// ir: ControlBarrier 3u
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
shared uint tile[8];
void main() {
    tile[ID] = source[ID];
    barrier();
    result[ID] = tile[ID ^ 5];
}
