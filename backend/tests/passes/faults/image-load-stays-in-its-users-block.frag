// Every load of an image, sampler or sampled image, and every OpSampledImage, is in the block that uses it
// (a universal SPIR-V rule that spirv-val checks only in part).
// spvhone: --push taps=3
#version 450
layout(binding = 0) uniform sampler2D depth;
layout(binding = 1) uniform texture2D scene;
layout(binding = 2) uniform sampler clampEdge;
layout(push_constant) uniform P { int taps; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
float pick(float d) { if (d > 0.25) return 1.0; return d * d; }
void main() {
  vec4 c = texelFetch(depth, ivec2(gl_FragCoord.xy), 0);
  if (c.x > 0.5) c += texelFetch(depth, ivec2(gl_FragCoord.xy) + 1, 0);
  for (int k = 0; k < taps; ++k) c += textureLod(sampler2D(scene, clampEdge), uv * float(k), pick(c.y)) + textureLod(depth, uv, float(k));
  color = c;
}
