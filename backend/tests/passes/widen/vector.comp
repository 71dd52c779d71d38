#version 450
// Four lanes are two units.
// fires: yes
// with: cpu int64
// after: simplify,dce
// may lack: shaderInt64
// module: OpCapability Int64
// ir: u64 = Load ... u64 = Load
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { vec4 source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    vec4 v = source[ID];
    result[ID] = uint(v.x + v.y * v.z + v.w);
}
