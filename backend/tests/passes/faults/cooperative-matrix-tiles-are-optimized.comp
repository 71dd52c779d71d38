// Valid output; the load of the tile stays inside the loop after the barrier; no function but main.
// with: env=vulkan1.3
// ir: ControlBarrier ... CooperativeMatrixLoadKHR ... repeat
// no device: no software driver has these
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint T = 8;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) buffer C { float c[]; };
layout(push_constant) uniform P { uint steps; };
shared float16_t tile[64];
#define ACC coopmat<float, gl_ScopeSubgroup, T, T, gl_MatrixUseAccumulator>
ACC relu(ACC m) { for (int e = 0; e < m.length(); ++e) m[e] = max(m[e], 0.0); return m; }
void main() {
  ACC sums[2];
  [[unroll]] for (int j = 0; j < 2; ++j) sums[j] = ACC(0.0);
  for (uint k = 0; k < steps; ++k) {
    for (uint e = 0; e < 8; ++e) tile[gl_LocalInvocationIndex * 8 + e] = a[k * 64 + gl_LocalInvocationIndex * 8 + e];
    barrier();
    coopmat<float16_t, gl_ScopeSubgroup, T, T, gl_MatrixUseA> l;
    coopmat<float16_t, gl_ScopeSubgroup, T, T, gl_MatrixUseB> r;
    coopMatLoad(l, tile, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (int j = 0; j < 2; ++j) { coopMatLoad(r, a, j * 64, 8, gl_CooperativeMatrixLayoutRowMajor); sums[j] = coopMatMulAdd(l, r, sums[j]); }
    barrier();
  }
  sums[1][0] = 2.0;
  c[0] = 5.0;
  coopMatStore(relu(sums[0]) + sums[1] * 0.5, c, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
  c[64] = c[0];
}
