// Unused loads through device addresses go; those that stay keep Aligned with their own value;
// the coherent and volatile accesses stay inside the loop.
// with: env=vulkan1.2
// no ir: 4096u
// ir: loop ... [2, 4] ... [2, 4] ... [2, 4] ... repeat
// no device: no input is made for a device address
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;
struct Body { vec3 at; float mass; vec3 speed; uint kind; };
layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Bodies { Body b[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Words { uint w[]; };
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Gate { uint open; };
layout(buffer_reference, buffer_reference_align = 4) volatile buffer Tick { uint n; };
layout(buffer_reference, buffer_reference_align = 8) buffer Sum { float s[]; };
layout(push_constant) uniform A { uint64_t base; Gate gate; Tick tick; Sum sum; uint count; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  Body me = Bodies(base).b[i];
  uint ignored = Words(base + 4096ul).w[i];
  Words q = Words(base + 8192ul);
  uint acc = q.w[4 * i] + q.w[4 * i + 1] + q.w[4 * i + 2] + q.w[4 * i + 3];
  while (gate.open == 0u) acc += tick.n + tick.n;
  for (uint k = 0; k < count; ++k) sum.s[i] += me.mass * float(acc + k);
}
