// The output contains no GLSL.std.450 Fma: fusing is the driver's choice, and an explicit Fma is slow
// on some GPUs. The precise multiply and subtract both keep NoContraction.
// no spirv: Fma
// ir: FMul ... FAdd ... FMul ... #NoContraction ... FSub ... #NoContraction
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) readonly buffer Rows { vec4 rows[]; };
layout(set = 0, binding = 1) writeonly buffer Results { vec2 results[]; };
void main() {
  vec4 r = rows[gl_GlobalInvocationID.x];
  float loose = r.x * r.y + r.z;
  precise float exact = r.w * r.w - r.z;
  results[gl_GlobalInvocationID.x] = vec2(loose, exact);
}
