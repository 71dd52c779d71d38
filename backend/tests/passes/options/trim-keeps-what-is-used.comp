// The vote goes with its code. The ballot stays, and the doubles.
// with: spec0=false trim-capabilities
// module: OpCapability Float64
// module: OpCapability GroupNonUniformBallot
// no module: GroupNonUniformVote
// no module: Int16
// no module: 16BitAccess
// may lack: shaderFloat64
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const bool MORE = true;
layout(binding = 0) buffer Dst { uint dst[]; };
void main() {
  uint me = gl_LocalInvocationIndex, x = subgroupBallot(me < 9).x + uint(double(dst[me] >> 2) * 3.0);
  if (MORE) x += uint(subgroupAny(x > 3)) + uint(uint16_t(x) * uint16_t(3));
  dst[me] = x;
}
