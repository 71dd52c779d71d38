#version 450
// Two invocations write one element.
// fires: no
// with: cpu
// may lack: shaderFloat16
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
shared f16vec2 tile[8];
void main() {
    tile[ID / 2][ID & 1] = float16_t(ID);
    barrier();
    result[ID] = uint(tile[ID & 7].y);
}
