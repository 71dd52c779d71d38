// This is the memory model's form of `coherent readonly`.
// with: env=vulkan1.2
// ir: Load ... AtomicLoad ... Load %
// no device: it waits for another invocation
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(binding = 0) nonprivate readonly buffer Data { uint payload; };
layout(binding = 1) buffer Flag { uint flag; uint before; uint after; };
void main() {
  before = payload;
  while (atomicLoad(flag, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire | gl_SemanticsMakeVisible) == 0u) {}
  after = payload;
}
