// Aligning the index must leave the operand of ConstOffset a constant.
// spirv: ConstOffset %int_0 %SHIFT
// spvhone: --push n=11
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const int SHIFT = 4;
layout(push_constant) uniform Push { int n; };
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) uniform sampler1D weights;
layout(binding = 2) buffer Dst { float total; };
void main() {
  float sum = 0.0;
  for (int i = 0; i < n; i++) sum += src[i + SHIFT] * texelFetchOffset(weights, i, 0, SHIFT).x;
  total = sum;
}
