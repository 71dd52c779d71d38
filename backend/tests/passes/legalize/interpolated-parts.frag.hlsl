// ir: InterpolateAtCentroid %tint ... InterpolateAtSample ... InterpolateAtOffset
// no ir: Variable
// no device: its original is not valid
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int2 shift; };
float4 main(float4 tint : COLOR0, float2 uvs[4] : TEXCOORD0) : SV_Target {
  float3 swizzled = EvaluateAttributeAtCentroid(tint.zxy);
  float2 chosen = EvaluateAttributeAtSample(uvs[shift.x], 1);
  return float4(swizzled + chosen.xyy, EvaluateAttributeSnapped(uvs[2].y, int2(1, 2)));
}
