#version 450
// Two reads fill a unit.
// fires: yes
// with: cpu int64 whole-buffers
// after: simplify,dce
// may lack: shaderInt64
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[ID] = source[2 * ID] + 3 * source[2 * ID + 1];
}
