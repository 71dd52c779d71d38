// gl_HelperInvocation and helperInvocationEXT() are read again after demote; the buffer load after
// the demoted store is not forwarded from it; the derivative stays outside the branch.
// with: env=vulkan1.3
// ir: DPdx ... DemoteToHelperInvocation ... 2u ... Load %gl_HelperInvocation ... IsHelperInvocationEXT ... u32 = Load
// no device: what a helper reads is open
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer B { uint seen[]; };
void cut(float a) { if (a < 0.5) demote; }
void main() {
  bool a = gl_HelperInvocation, b = helperInvocationEXT();
  float slope = dFdx(uv.x * uv.y);
  uint i = uint(gl_FragCoord.y) * 64u + uint(gl_FragCoord.x);
  seen[i] = 1u;
  cut(uv.x);
  seen[i] = 2u;
  bool c = gl_HelperInvocation, d = helperInvocationEXT();
  color = vec4(dFdx(float(a != c)), dFdx(float(b != d)), 0.0, dFdx(float(seen[i])));
  if (uv.y > 0.5) color.z = slope;
}
