// Compile with glslang -gVS. Debug info must not change the optimized code: the output is valid
// and, as without debug info, no longer loads from the Tuning block.
// with: debug-info
// no ir: tuning
// ir: Load ... FMul ... Store
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { float data[]; };
layout(set = 0, binding = 1) uniform Tuning { vec4 bias; } tuning;
struct Sample { float value; float offset; };
Sample fetch(uint i) { return Sample(data[i], tuning.bias.y); }
void main() {
  Sample s = fetch(gl_GlobalInvocationID.x);
  float ignored = s.offset * 3.0;
  data[gl_GlobalInvocationID.x] = s.value * 2.0;
}
