#version 450
// spvhone: --groups 32 --push n=1048576,lo=0,hi=1
// spvhone: --buffer data:len=1048576,range=0..1 --buffer hist:const=0
layout(local_size_x=256) in;
layout(binding=0) readonly buffer BD { float data[]; };
layout(binding=1) buffer BH { uint hist[256]; };
layout(push_constant) uniform P { uint n; float lo, hi; } pc;
shared uint bins[256];
void main() {
  uint lid = gl_LocalInvocationID.x;
  bins[lid] = 0;
  barrier();
  for (uint i = gl_GlobalInvocationID.x; i < pc.n; i += gl_NumWorkGroups.x * 256) {
    float v = (data[i] - pc.lo) / (pc.hi - pc.lo);
    atomicAdd(bins[uint(clamp(v * 256.0, 0.0, 255.0))], 1u);
  }
  barrier();
  if (bins[lid] > 0) atomicAdd(hist[lid], bins[lid]);
}
