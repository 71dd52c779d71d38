#version 450
// spvhone: --groups 8,8 --push M=128,N=128,K=128
// spvhone: --buffer A:len=16384,range=-1..1 --buffer B:len=16384,range=-1..1 --buffer C:len=16384,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) readonly buffer BA { float A[]; };
layout(binding=1) readonly buffer BB { float B[]; };
layout(binding=2) writeonly buffer BC { float C[]; };
layout(push_constant) uniform P { uint M, N, K; } pc;
shared float As[16][16];
shared float Bs[16][16];
void main() {
  uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  uint tx = gl_LocalInvocationID.x, ty = gl_LocalInvocationID.y;
  float sum = 0.0;
  for (uint t = 0; t < (pc.K + 15) / 16; t++) {
    uint ka = t * 16 + tx, kb = t * 16 + ty;
    As[ty][tx] = (row < pc.M && ka < pc.K) ? A[row * pc.K + ka] : 0.0;
    Bs[ty][tx] = (kb < pc.K && col < pc.N) ? B[kb * pc.N + col] : 0.0;
    barrier();
    for (int k = 0; k < 16; k++) sum += As[ty][k] * Bs[k][tx];
    barrier();
  }
  if (row < pc.M && col < pc.N) C[row * pc.N + col] = sum;
}
