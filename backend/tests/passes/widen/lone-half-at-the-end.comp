#version 450
// Its neighbour may not be bound.
// fires: no
// with: cpu apart=0
// may lack: storageBuffer16BitAccess
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { float16_t source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[ID] = uint(float(source[ID]));
}
