// Target vulkan1.2. The operand that each sample, fetch, buffer load, store and atomic uses keeps NonUniform,
// also in every unrolled copy. For the atomic, glslang decorates only the index, so only that is asked for.
// with: env=vulkan1.2
// no device: its invocations race
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(set = 0, binding = 0) uniform texture2D maps[];
layout(set = 0, binding = 1) uniform sampler wrap;
layout(set = 0, binding = 2) uniform samplerBuffer tables[];
layout(set = 0, binding = 3) buffer Stats { uint hits; uint last; uint bias; } stats[];
layout(location = 0) flat in uint slot;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;
vec4 look(uint s, vec2 at) { return texture(nonuniformEXT(sampler2D(maps[nonuniformEXT(s)], wrap)), at); }
void main() {
  vec4 c = look(slot, uv);
  for (uint k = 0; k < 2; ++k) c += look(slot + k, uv * 2.0);
  if (uv.x > 0.5) c += texelFetch(tables[nonuniformEXT(slot)], 3);
  else c += texelFetch(maps[nonuniformEXT(slot)], ivec2(1), 0);
  stats[nonuniformEXT(slot)].last = stats[nonuniformEXT(slot)].bias;
  atomicAdd(stats[nonuniformEXT(slot)].hits, 1u);
  color = c;
}
