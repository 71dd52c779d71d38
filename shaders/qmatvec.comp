#version 450
// spvhone: --groups 32 --push rows=2048,cols=1024
// spvhone: --buffer qs:len=262144,range=0..4294967296 --buffer scales:len=65536,range=0.001..0.1
// spvhone: --buffer x:len=1024,range=-1..1 --buffer y:len=2048,const=0
// 4-bit weights, 32 per block, one scale per block, one row per invocation
layout(local_size_x=64) in;
layout(binding=0) readonly buffer BQ { uint qs[]; };
layout(binding=1) readonly buffer BS { float scales[]; };
layout(binding=2) readonly buffer BX { float x[]; };
layout(binding=3) writeonly buffer BY { float y[]; };
layout(push_constant) uniform P { uint rows, cols; } pc;
void main() {
  uint row = gl_GlobalInvocationID.x;
  if (row >= pc.rows) return;
  uint blocks = pc.cols / 32;
  float sum = 0.0;
  for (uint b = 0; b < blocks; b++) {
    float s = 0.0;
    for (uint w = 0; w < 4; w++) {
      uint q = qs[(row * blocks + b) * 4 + w];
      for (uint j = 0; j < 8; j++) s += float(int((q >> (4 * j)) & 15u) - 8) * x[b * 32 + w * 8 + j];
    }
    sum += s * scales[row * blocks + b];
  }
  y[row] = sum;
}
