// What most cases share. On a device, n is 11, 2 and 0 in turn, d is 7, and the buffers hold 4,096 numbers below 100.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
layout(binding = 2) buffer Other { uint other[]; };
layout(push_constant) uniform Params { uint n; uint d; };
#define ID gl_LocalInvocationIndex
