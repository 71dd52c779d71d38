// It takes derivatives, which the invocations that skip the loop would then have no part in.
// fires: no
// no device: no software driver has the extension
#version 450
#extension GL_AMD_texture_gather_bias_lod : require
layout(binding = 0) uniform sampler2D photo;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
  vec4 sum = vec4(0);
  for (float k = 0.0; k < uv.x; k++) sum += textureGather(photo, uv, 0, 1.5) * k;
  color = sum;
}
