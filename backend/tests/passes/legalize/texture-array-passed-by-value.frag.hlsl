// ir: AccessChain %heap
// no ir: Variable
// no device: its original is not valid
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int2 shift; };
[[vk::binding(3)]] Texture2D<float4> heap[8];
float4 pick(Texture2D<float4> all[8], int slot, float2 uv) { return all[slot].Sample(nearest, uv); }
float4 main(float2 uv : TEXCOORD0) : SV_Target { return pick(heap, shift.x, uv); }
