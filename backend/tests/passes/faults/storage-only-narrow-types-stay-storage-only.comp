// With 8- and 16-bit storage only, the output is valid without Int8, Int16 or Float16: no phi, select,
// constant or extract of a narrow type appears when stores are forwarded, carried round a loop or merged.
// with: env=vulkan1.2
// no module: OpCapability Int8
// no module: OpCapability Int16
// no module: OpCapability Float16
// no device: its invocations race
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 4) in;
layout(binding = 0) restrict buffer H { float16_t h[]; };
layout(binding = 1) restrict buffer B { uint8_t b[]; };
layout(binding = 2) restrict readonly buffer S { uint16_t s[]; };
layout(binding = 3) restrict buffer V { f16vec4 v[]; };
layout(push_constant) uniform P { uint n; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (uint(s[i]) > 9u) b[i] = uint8_t(uint(s[4 * i]) + uint(s[4 * i + 1]) + uint(s[4 * i + 2]) + uint(s[4 * i + 3])); else b[i] = uint8_t(n);
  uint seen = uint(b[i]);
  for (uint k = 0; k < (n & 15u); ++k) { h[i] = float16_t(float(h[i]) + float(seen)); b[i] = uint8_t(uint(b[i]) + k); }
  v[i] = f16vec4(vec4(float(seen), 1.0, 2.0, 3.0));
  h[i + 4u] = v[i].y;
  float one = 1.5; uint three = 300u;
  h[i + 8u] = float16_t(one); b[i + 8u] = uint8_t(three);
}
