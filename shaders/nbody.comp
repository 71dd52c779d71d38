#version 450
// spvhone: --groups 16 --push n=1024,dt=0.01,eps=0.001
// spvhone: --buffer pos:len=1024,range=0.1..10 --buffer vel:len=1024,range=-1..1
layout(local_size_x=64) in;
layout(binding=0) readonly buffer BP { vec4 pos[]; };
layout(binding=1) buffer BV { vec4 vel[]; };
layout(push_constant) uniform P { uint n; float dt, eps; } pc;
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= pc.n) return;
  vec3 acc = vec3(0.0);
  for (uint j = 0; j < pc.n; j++) {
    if (j == i) continue;
    vec3 d = pos[j].xyz - pos[i].xyz;
    float inv = inversesqrt(dot(d, d) + pc.eps * pc.eps);
    vec3 f = d * (pos[j].w * inv * inv * inv);
    acc += f;
  }
  vel[i].xyz += acc * pc.dt;
}
