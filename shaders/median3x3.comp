#version 450
// spvhone: --groups 16,16 --push width=256,height=256
// spvhone: --buffer src:len=65536,range=0..1 --buffer dst:len=65536,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) readonly buffer BS { float src[]; };
layout(binding=1) writeonly buffer BD { float dst[]; };
layout(push_constant) uniform P { int width, height; } pc;
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= pc.width || p.y >= pc.height) return;
  float v[9];
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 3; x++) {
      ivec2 q = clamp(p + ivec2(x - 1, y - 1), ivec2(0), ivec2(pc.width - 1, pc.height - 1));
      v[y * 3 + x] = src[q.y * pc.width + q.x];
    }
  for (int i = 1; i < 9; i++) {
    float key = v[i];
    int j = i - 1;
    while (j >= 0 && v[j] > key) { v[j + 1] = v[j]; j--; }
    v[j + 1] = key;
  }
  dst[p.y * pc.width + p.x] = v[4];
}
