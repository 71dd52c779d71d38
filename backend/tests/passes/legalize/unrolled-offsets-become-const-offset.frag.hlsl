// After optimization no sample or fetch has the Offset operand (Vulkan allows it on gathers only):
// each is ConstOffset, and the output passes spirv-val --target-env vulkan1.1.
// with: env=vulkan1.1
// no spirv: |Offset
// no module: ImageGatherExtended
// spirv: ConstOffset ... ConstOffset ... ConstOffset ... ConstOffset
// no device: its original is not valid
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
float4 tap(float2 uv, int2 step) { return scene.SampleLevel(nearest, uv, 0, step); }
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  float4 sum = tap(uv, int2(0, 2));
  [unroll] for (int k = -1; k <= 1; ++k) sum += tap(uv, int2(k, 0));
  return sum;
}
