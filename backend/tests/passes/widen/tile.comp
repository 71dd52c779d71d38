#version 450
// Workgroup memory holds words.
// fires: yes
// with: cpu
// after: simplify,dce
// may lack: shaderFloat16
// no ir: f16 = Load
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
shared f16vec2 tile[16];
void main() {
    tile[ID] = f16vec2(ID, source[ID]);
    barrier();
    result[ID] = uint(tile[ID ^ 1].y) + 100 * uint(tile[ID ^ 2].x);
}
