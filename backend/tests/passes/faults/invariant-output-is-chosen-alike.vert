// Built with and without SHADED, which makes the branches and the function too costly to flatten and inline.
// no device: it does not run alone
#version 450
layout(binding = 0) uniform U { mat4 view; vec4 bones[8]; float span; int count; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 extra;
invariant gl_Position;
vec4 bend(vec4 p) { return (p * 2.0) * 3.0 + sin(p) * cos(p.yzwx) / (p.wzyx + 4.0) + p * p.xxyy; }
void main() {
  vec4 p = bend(position), shade = vec4(0);
  if (span > 1.0) {
    p = position;
#ifdef SHADED
    shade = pow(position, vec4(span)) + bend(p.wzyx);
#endif
  }
  for (int k = 0; k < count; k++) {
    if (span > 2.0) p += bones[k] / 3.0;
#ifdef SHADED
    for (int j = 0; j < count; j++) shade += exp(bones[j] * p);
#endif
  }
  extra = shade;
  gl_Position = view * p;
}
