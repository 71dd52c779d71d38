// Vulkan allows only uniform indices into push constants.
// fires: no
#version 450
layout(local_size_x = 4) in;
layout(push_constant) uniform Params { uint table[4]; };
layout(binding = 0) buffer Result { uint result[4]; };
void main() {
  uint own[4] = table;
  result[gl_LocalInvocationIndex] = own[gl_LocalInvocationIndex];
}
