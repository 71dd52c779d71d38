#version 450
// spvhone: --groups 16,16 --push width=256,height=256
// spvhone: --buffer src:len=65536,range=0..1 --buffer w:range=-1..1 --buffer dst:len=65536,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) readonly buffer BS { float src[]; };
layout(binding=1) readonly buffer BW { float w[25]; };
layout(binding=2) writeonly buffer BD { float dst[]; };
layout(push_constant) uniform P { int width, height; } pc;
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= pc.width || p.y >= pc.height) return;
  float win[25];
  for (int y = 0; y < 5; y++)
    for (int x = 0; x < 5; x++) {
      ivec2 q = clamp(p + ivec2(x - 2, y - 2), ivec2(0), ivec2(pc.width - 1, pc.height - 1));
      win[y * 5 + x] = src[q.y * pc.width + q.x];
    }
  float sum = 0.0;
  for (int i = 0; i < 25; i++) sum += win[i] * w[i];
  dst[p.y * pc.width + p.x] = max(sum, 0.0);
}
