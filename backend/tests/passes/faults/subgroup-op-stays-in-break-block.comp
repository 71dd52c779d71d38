// Target vulkan1.1. The subgroup add runs only among lanes leaving in the same iteration:
// after optimization it must still be inside the loop, not in the loop's merge block.
// ir: loop ... GroupNonUniformIAdd ... break ... repeat
// may lack: VK_KHR_shader_maximal_reconvergence
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Keys { uint keys[]; };
void main() [[maximally_reconverges]] {
  uint key = keys[gl_GlobalInvocationID.x];
  uint peers;
  for (;;) {
    if (key == subgroupBroadcastFirst(key)) {
      peers = subgroupAdd(1u);
      break;
    }
  }
  keys[gl_GlobalInvocationID.x] = peers;
}
// spvhone: --sets 4
