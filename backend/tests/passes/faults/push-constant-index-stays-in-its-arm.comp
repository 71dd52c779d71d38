// Vulkan needs the index to be uniform, which it is only within each arm.
// ir: if ... = Load ... else ... = Load
#version 450
layout(local_size_x = 2) in;
layout(push_constant) uniform Params { uint table[2]; };
layout(binding = 0) buffer Result { uint result[2]; };
void main() {
  uint me = gl_LocalInvocationIndex;
  if (me == 0) result[0] = table[me]; else result[1] = table[me] * 3;
}
