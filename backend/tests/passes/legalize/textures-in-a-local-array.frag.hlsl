// no ir: Variable
// no device: spirv-opt cannot legalize its original
// ir: Load %scene ... Load %second
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int2 shift; };
[[vk::binding(3)]] Texture2D<float4> second;
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D<float4> layers[2];
  layers[0] = scene;
  layers[1] = second;
  float4 sum = 0;
  for (int k = 0; k < 2; ++k) sum += layers[k].Sample(nearest, uv) * k;
  return sum;
}
