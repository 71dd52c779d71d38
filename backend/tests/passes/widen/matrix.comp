#version 450
// A matrix of halves is read by its layout.
// fires: yes
// with: cpu int64
// after: simplify,dce
// may lack: shaderFloat16
// no ir: f16x4 = Load
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { f16mat2x4 source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    f16mat2x4 v = source[ID];
    result[ID] = uint(v[0].y) + 100 * uint(v[1].z);
}
