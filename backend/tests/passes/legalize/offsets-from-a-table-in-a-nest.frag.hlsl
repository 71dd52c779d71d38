// No hint asks for unrolling, and one forbids it. The loop that only computes stays.
// no spirv: |Offset
// spirv: ConstOffset
// no device: its original is not valid
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int2 shift; };
static const int2 taps[3] = { int2(0, 1), int2(-1, 0), int2(2, 2) };
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  int2 steps[3];
  for (int j = 0; j < 3; ++j) steps[j] = taps[j] * 2;
  float4 sum = 0;
  for (int turn = 0; turn < shift.x; ++turn)
    [loop] for (int y = 0; y < 3; ++y)
      for (int x = 0; x <= y; ++x) sum += scene.Sample(nearest, uv * turn, steps[y] - x) + scene.Load(int3(1, 1, 0), taps[x]);
  return sum;
}
