#version 450
// spvhone: --groups 16,16 --push width=128,height=128,time=0.7
// spvhone: --buffer img:len=16384,const=0
layout(local_size_x=8, local_size_y=8) in;
layout(binding=0) writeonly buffer BO { vec4 img[]; };
layout(push_constant) uniform P { uint width, height; float time; } pc;
const vec4 spheres[4] = vec4[](vec4(0, 0, 0, 0.8), vec4(1.2, 0.1, 0.3, 0.5), vec4(-1.1, 0.2, 0.4, 0.6), vec4(0.1, 0.9, -0.2, 0.4));
float smin(float a, float b, float k) { float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0); return mix(b, a, h) - k * h * (1.0 - h); }
float scene(vec3 p) {
  float c = cos(pc.time), s = sin(pc.time);
  p.xz = mat2(c, -s, s, c) * p.xz;
  float d = p.y + 1.0;
  for (int i = 0; i < 4; i++) d = smin(d, length(p - spheres[i].xyz) - spheres[i].w, 0.25);
  return d;
}
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  if (id.x >= pc.width || id.y >= pc.height) return;
  vec2 uv = (vec2(id) + 0.5) / vec2(pc.width, pc.height) * 2.0 - 1.0;
  vec3 ro = vec3(0, 0.3, -3.5), rd = normalize(vec3(uv, 1.5));
  float t = 0.0; bool hit = false;
  for (int i = 0; i < 96; i++) {
    float d = scene(ro + rd * t);
    if (d < 0.001) { hit = true; break; }
    t += d;
    if (t > 20.0) break;
  }
  vec3 col = vec3(0.5, 0.7, 0.9);
  if (hit) {
    vec3 p = ro + rd * t; vec2 e = vec2(0.001, 0);
    vec3 n = normalize(vec3(scene(p + e.xyy) - scene(p - e.xyy), scene(p + e.yxy) - scene(p - e.yxy), scene(p + e.yyx) - scene(p - e.yyx)));
    col = vec3(max(dot(n, normalize(vec3(1, 1, -1))), 0.1));
  }
  img[id.y * pc.width + id.x] = vec4(col, 1.0);
}
