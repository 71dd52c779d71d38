// Target vulkan1.1. Using an extension must not switch optimization off: the output has
// no Function variables, no sin or cos, and still holds the clock read.
// no spirv: OpVariable
// no spirv: Sin
// no spirv: Cos
// spirv: OpReadClockKHR
// no device: the clock does not repeat
#version 450
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Log { float total; uint stamp; float angle; };
void main() {
  float unused = sin(angle) * cos(angle);
  float step = 1.0;
  if (angle > 0.0) step = 2.0;
  atomicAdd(total, step);
  stamp = clockRealtime2x32EXT().x;
}
