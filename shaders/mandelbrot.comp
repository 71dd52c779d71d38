#version 450
// spvhone: --groups 16,16 --push width=256,height=256,maxIter=256
// spvhone: --buffer iters:len=65536,const=0
layout(local_size_x=16, local_size_y=16) in;
layout(binding=0) writeonly buffer BO { uint iters[]; };
layout(push_constant) uniform P { uint width, height, maxIter; } pc;
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  if (id.x >= pc.width || id.y >= pc.height) return;
  vec2 c = vec2(id) / vec2(pc.width, pc.height) * 3.0 - vec2(2.0, 1.5);
  vec2 z = vec2(0.0);
  uint n = 0;
  for (; n < pc.maxIter; n++) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    if (dot(z, z) > 4.0) break;
  }
  iters[id.y * pc.width + id.x] = n;
}
