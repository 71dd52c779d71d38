#version 450
// spvhone: --groups 257 --push n=16448,numLayers=64
// spvhone: --buffer layers:len=1052672,range=-1..1 --buffer weight:len=64,range=0..1
// spvhone: --buffer total:len=16448,range=0..1
layout(local_size_x=64) in;
layout(binding=0) readonly buffer BI { float layers[]; };
layout(binding=1) readonly buffer BW { float weight[]; };
layout(binding=2) buffer BO { float total[]; };
layout(push_constant) uniform P { uint n, numLayers; } pc;
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= pc.n) return;
  for (uint k = 0; k < pc.numLayers; k++) total[i] += weight[k] * layers[k * pc.n + i];
}
