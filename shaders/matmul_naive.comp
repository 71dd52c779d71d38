#version 450
// spvhone: --groups 8,8 --push M=128,N=128,K=128
// spvhone: --buffer A:len=16384,range=-1..1 --buffer B:len=16384,range=-1..1 --buffer C:len=16384,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) readonly buffer BA { float A[]; };
layout(binding=1) readonly buffer BB { float B[]; };
layout(binding=2) writeonly buffer BC { float C[]; };
layout(push_constant) uniform P { uint M, N, K; } pc;
void main() {
  uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  if (row >= pc.M || col >= pc.N) return;
  float sum = 0.0;
  for (uint k = 0; k < pc.K; k++) sum += A[row * pc.K + k] * B[k * pc.N + col];
  C[row * pc.N + col] = sum;
}
