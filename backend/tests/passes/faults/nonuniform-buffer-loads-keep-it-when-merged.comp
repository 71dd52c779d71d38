// Loads of a read-only buffer picked with nonuniformEXT may be merged or hoisted on any --target:
// every pointer into "meshes" that a load or OpArrayLength uses is still decorated NonUniform.
// with: env=vulkan1.2
// ir: AccessChain %meshes ... #NonUniform
// no ir: ArrayLength
// may lack: runtimeDescriptorArray
// spvhone: --push n=11
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer M { uint w[]; } meshes[];
layout(binding = 1) buffer O { uint o[]; };
layout(push_constant) uniform P { uint n; };
void main() {
  uint i = gl_GlobalInvocationID.x, s = o[i];
  uint sum = meshes[nonuniformEXT(s)].w[4 * i] + meshes[nonuniformEXT(s)].w[4 * i + 1] + meshes[nonuniformEXT(s)].w[4 * i + 2] + meshes[nonuniformEXT(s)].w[4 * i + 3];
  for (uint k = 0; k < n; ++k) if ((sum & 1u) != 0u) sum += meshes[nonuniformEXT(s)].w[n] / n; else sum = sum * 3u + 1u;
  o[i] = sum;
}
