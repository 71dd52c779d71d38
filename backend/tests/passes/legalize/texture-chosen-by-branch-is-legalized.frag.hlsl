// No phi may hold an image, and the input is no answer either.
// error: cannot be legalized ... chosen at run time
[[vk::binding(0)]] Texture2D<float4> heap[64];
[[vk::binding(1)]] Texture2D<float4> fallback;
[[vk::binding(2)]] SamplerState wrap;
[[vk::binding(3)]] cbuffer Draw { uint slot; };
[[vk::constant_id(0)]] const bool useHeap = true;
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D<float4> albedo;
  if (useHeap) albedo = heap[slot]; else albedo = fallback;
  return albedo.Sample(wrap, uv);
}
