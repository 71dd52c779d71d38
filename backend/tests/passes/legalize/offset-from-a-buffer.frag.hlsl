// error: cannot be legalized ... offset of a sample
[[vk::binding(0)]] Texture2D<float4> scene;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int2 shift; };
float4 main(float2 uv : TEXCOORD0) : SV_Target { return scene.Sample(nearest, uv, shift); }
