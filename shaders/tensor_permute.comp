#version 450
// spvhone: --groups 1800 --push N=4,C=48,H=40,W=60
// spvhone: --buffer src:len=460800,range=-1..1 --buffer dst:len=460800,const=0
layout(local_size_x=256) in;
layout(binding=0) readonly buffer BI { float src[]; };
layout(binding=1) writeonly buffer BO { float dst[]; };
layout(push_constant) uniform P { uint N, C, H, W; } pc;
void main() { // NCHW to NHWC
  uint i = gl_GlobalInvocationID.x;
  if (i >= pc.N * pc.C * pc.H * pc.W) return;
  uint c = i % pc.C;
  uint w = (i / pc.C) % pc.W;
  uint h = (i / pc.C / pc.W) % pc.H;
  uint n = i / pc.C / pc.W / pc.H;
  dst[i] = src[((n * pc.C + c) * pc.H + h) * pc.W + w];
}
