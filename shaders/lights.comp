#version 450
// spvhone: --groups 128 --push n=8192,numLights=64,cx=0.5,cy=0.5,cz=3
// spvhone: --buffer surf:len=8192,range=0..1 --buffer lights:len=64,range=0..1
// spvhone: --buffer outColor:len=8192,const=0
layout(local_size_x=64) in;
struct Surface { vec4 pos; vec4 normal; };
struct Light { vec3 pos; float radius; vec3 color; float intensity; };
layout(binding=0) readonly buffer BS { Surface surf[]; };
layout(binding=1) readonly buffer BL { Light lights[]; };
layout(binding=2) writeonly buffer BO { vec4 outColor[]; };
layout(push_constant) uniform P { uint n, numLights; float cx, cy, cz; } pc;
void main() {
  uint id = gl_GlobalInvocationID.x;
  if (id >= pc.n) return;
  vec3 P = surf[id].pos.xyz;
  vec3 N = normalize(surf[id].normal.xyz);
  vec3 color = vec3(0.0);
  for (uint i = 0; i < pc.numLights; i++) {
    Light l = lights[i];
    if (l.intensity < 0.1) continue;
    vec3 L = l.pos - P;
    float dist = length(L);
    if (dist > l.radius) continue;
    L /= dist;
    float ndl = dot(N, L);
    if (ndl <= 0.0) continue;
    vec3 V = normalize(vec3(pc.cx, pc.cy, pc.cz) - P);
    float specular = pow(max(dot(N, normalize(L + V)), 0.0), 32.0);
    float att = 1.0 - dist / l.radius;
    color += l.color * (l.intensity * att * att * (ndl + specular));
  }
  outColor[id] = vec4(color, 1.0);
}
