#version 450
// A new shape could change which invocations share a subgroup.
// fires: no
// with: cpu subgroups env=vulkan1.1
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 2, local_size_y = 8) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    result[ID] = subgroupAdd(source[ID]);
}
