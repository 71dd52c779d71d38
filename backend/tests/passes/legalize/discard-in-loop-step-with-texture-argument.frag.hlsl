// A function that may discard, takes a texture, and is called in a loop's step expression:
// the output is valid (OpKill may not be inlined into a continue construct, yet the texture must be legalized).
// ir: Kill
// no ir: FunctionCall
[[vk::binding(0)]] Texture2D<float> mask;
[[vk::binding(1)]] SamplerState wrap;
struct Probe { Texture2D<float> map; SamplerState how; };
float advance(Probe p, float2 uv, float t) { float m = p.map.SampleLevel(p.how, uv * t, 0); clip(m - 0.1); return t + m; }
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Probe p; p.map = mask; p.how = wrap;
  float sum = 0;
  for (float t = 0; t < 4; t = advance(p, uv, t)) sum += t;
  return sum;
}
