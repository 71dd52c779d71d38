#version 450
// spvhone: --groups 16,16 --push width=256,height=256,horizontal=1
// spvhone: --buffer src:len=65536,range=0..1 --buffer dst:len=65536,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) readonly buffer BS { vec4 src[]; };
layout(binding=1) writeonly buffer BD { vec4 dst[]; };
layout(push_constant) uniform P { int width, height, horizontal; } pc;
const float weights[7] = float[](0.1964, 0.1747, 0.1216, 0.0662, 0.0280, 0.0092, 0.0021);
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= pc.width || p.y >= pc.height) return;
  vec4 sum = vec4(0.0);
  for (int i = -6; i <= 6; i++) {
    ivec2 q = p;
    if (pc.horizontal != 0) q.x = clamp(p.x + i, 0, pc.width - 1);
    else q.y = clamp(p.y + i, 0, pc.height - 1);
    sum += src[q.y * pc.width + q.x] * weights[abs(i)];
  }
  dst[p.y * pc.width + p.x] = sum;
}
