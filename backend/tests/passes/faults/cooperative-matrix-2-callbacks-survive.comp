// Functions named only by cooperative-matrix-2 instructions (decode, reduce, per element) stay
// with their signatures, the Private value that the callback reads is still stored, and the output is valid.
// with: env=vulkan1.3
// ir: Store %gain ... PerElementOpNV ... Store %gain ... PerElementOpNV ... fn %unpack ... fn %larger ... fn %scaled
// no device: no software driver has these
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Q { uint q[]; };
layout(binding = 1) buffer O { float o[]; };
layout(push_constant) uniform P { float slope; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Packed { uint bits; };
float gain;
float unpack(const in Packed p, const in uint block[2], const in uint at[2]) { return float((p.bits >> (4u * at[1])) & 15u); }
float larger(const in float x, const in float y) { return max(x, y); }
float scaled(const in uint r, const in uint c, const in float v) { return v * gain + larger(float(r), float(c)); }
#define M coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator>
void main() {
  tensorLayoutNV<2> t = createTensorLayoutNV(2);
  t = setTensorLayoutBlockSizeNV(t, 1, 8);
  t = setTensorLayoutDimensionNV(t, 16, 16);
  M m, r, s;
  coopMatLoadTensorNV(m, q, 0, t, unpack);
  coopMatReduceNV(r, m, gl_CooperativeMatrixReduceRowNV, larger);
  gain = slope;
  coopMatPerElementNV(s, r, scaled);
  gain = slope * 2.0;
  coopMatPerElementNV(r, r, scaled);
  gain = 0.0;
  coopMatStore(s + r, o, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
