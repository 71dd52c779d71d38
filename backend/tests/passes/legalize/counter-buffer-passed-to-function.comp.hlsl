// A buffer with a counter, passed to a function: the output is valid and increments the counter of the buffer passed,
// which does not share a binding with that buffer (or the tool warns that it does).
// module: OpDecorate %visible_count Binding 1
// module: OpDecorate %visible Binding 0
// spirv: OpAccessChain %_ptr_StorageBuffer_uint %visible_count %int_0 ... OpAtomicIAdd
// no device: the order of its atomics is open
[[vk::binding(0)]] RWStructuredBuffer<uint> visible;
[[vk::binding(2)]] StructuredBuffer<uint> source;
uint peek(StructuredBuffer<uint> b, uint i) { return b[i]; }
void push(RWStructuredBuffer<uint> b, uint v) { b[b.IncrementCounter()] = v; }
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { uint v = peek(source, id.x); if (v > 3) push(visible, v); }
