#version 450
// Four halves that start at any even byte lie in two units.
// fires: yes
// with: cpu int64 whole-buffers apart=0
// after: simplify,dce
// may lack: storageBuffer16BitAccess
// no ir: u16 = Load
// no ir: u64 = Load ... u64 = Load ... u64 = Load
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint16_t source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    uint at = 3 * ID;
    result[ID] = source[at] + 3u * source[at + 1] + 5u * source[at + 2] + 7u * source[at + 3];
}
