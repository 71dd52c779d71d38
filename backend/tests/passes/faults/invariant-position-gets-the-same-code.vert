// Built with and without -DSHADED, the arithmetic that feeds the invariant gl_Position is the same after optimization,
// also under --fast-math, and Invariant stays.
// module: Invariant
// no device: it does not run alone
#version 450
layout(binding = 0) uniform U { mat4 viewProj; mat4 joints[4]; vec4 wind; float span; };
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 weights;
invariant gl_Position;
#ifdef SHADED
layout(location = 0) out vec4 extra;
#endif
void main() {
  vec4 p = vec4(0);
#ifdef SHADED
  extra = vec4(0);
#endif
  for (int j = 0; j < 4; ++j) {
    p += weights[j] * (joints[j] * position) / span;
#ifdef SHADED
    extra += sin(p) / span + cos(p * 3.0) / span;
#endif
  }
  vec4 sway = wind * 0.3;
  p = (p + sway * 7.0) / 3.0;
#ifdef SHADED
  extra += sway;
#endif
  gl_Position = viewProj * p;
}
