// After unrolling, every copy of the multiply and the add carries RelaxedPrecision exactly once.
// no spirv: OpLoopMerge
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Signal { mediump float taps[]; };
void main() {
  mediump float level = taps[gl_LocalInvocationID.x];
  [[unroll]] for (int t = 0; t < 3; ++t)
    level = level * taps[8 + t] + taps[11 + t];
  taps[gl_LocalInvocationID.x] = level;
}
