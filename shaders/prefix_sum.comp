#version 450
// spvhone: --groups 256 --push n=65536
// spvhone: --buffer src:len=65536,range=0..100 --buffer dst:len=65536,const=0 --buffer blockSums:len=256,const=0
layout(local_size_x=256) in;
layout(binding=0) readonly buffer BI { uint src[]; };
layout(binding=1) writeonly buffer BO { uint dst[]; };
layout(binding=2) writeonly buffer BS { uint blockSums[]; };
layout(push_constant) uniform P { uint n; } pc;
shared uint tmp[256];
void main() {
  uint lid = gl_LocalInvocationID.x, gid = gl_GlobalInvocationID.x;
  tmp[lid] = gid < pc.n ? src[gid] : 0u;
  barrier();
  for (uint offset = 1; offset < 256; offset *= 2) {
    uint v = 0;
    if (lid >= offset) v = tmp[lid - offset];
    barrier();
    tmp[lid] += v;
    barrier();
  }
  if (gid < pc.n) dst[gid] = tmp[lid];
  if (lid == 255) blockSums[gl_WorkGroupID.x] = tmp[255];
}
