// After legalization the output is valid, and each InterpolateAt* names a pointer into an Input variable.
// ir: InterpolateAtSample %v.uv ... InterpolateAtCentroid %v.tint ... InterpolateAtSample %v.uv, 3u
// no device: its original is not valid
struct Varyings { float4 pos : SV_Position; float2 uv : TEXCOORD0; float3 tint : COLOR0; };
float2 edge(float2 uv, uint s) { return EvaluateAttributeAtSample(uv, s); }
float4 main(Varyings v) : SV_Target {
  float2 sum = 0;
  for (uint s = 0; s < 2; ++s) sum += EvaluateAttributeAtSample(v.uv, s);
  float3 t = EvaluateAttributeAtCentroid(v.tint);
  return float4(sum + edge(v.uv, 3), t.xy);
}
