// With the Vulkan memory model, the load with MakePointerVisible stays in the spin loop, the
// nonprivate load after the acquire is not replaced by the one before it, and both volatile stores stay.
// with: env=vulkan1.2
// ir: Load ... [32] ... loop ... [48] ... MemoryBarrier ... [41] ... [41] ... Load ... [32]
// no device: it waits for another invocation
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(binding = 0) queuefamilycoherent buffer F { uint flags[]; };
layout(binding = 1) nonprivate buffer D { uint data[]; };
layout(binding = 2) volatile buffer V { uint beat; };
layout(binding = 3) queuefamilycoherent readonly buffer R { uint ready; };
layout(binding = 4, r32ui) queuefamilycoherent uniform uimage2D marks;
void main() {
  uint g = gl_WorkGroupID.x;
  uint before = data[g];
  while (flags[g] == 0u) {}
  while (ready == 0u) {}
  while (imageLoad(marks, ivec2(0)).x == 0u) {}
  memoryBarrier(gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire | gl_SemanticsMakeVisible);
  beat = 1u; beat = 1u;
  data[g + 1u] = data[g] - before;
}
