// A texture struct passed down a call tree too large to inline whole: the output is still valid.
// no ir: FunctionCall
// no device: it takes a software driver minutes to compile
[[vk::binding(0)]] Texture2D<float4> noise;
[[vk::binding(1)]] SamplerState wrap;
struct Field { Texture2D<float4> map; SamplerState how; };
float o0(Field f, float2 p) { return f.map.SampleLevel(f.how, p, 0).x; }
float o1(Field f, float2 p) { return o0(f, p + 1.0) * o0(f, p * 0.1); }
float o2(Field f, float2 p) { return o1(f, p + 2.0) * o1(f, p * 0.2); }
float o3(Field f, float2 p) { return o2(f, p + 3.0) * o2(f, p * 0.3); }
float o4(Field f, float2 p) { return o3(f, p + 4.0) * o3(f, p * 0.4); }
float o5(Field f, float2 p) { return o4(f, p + 5.0) * o4(f, p * 0.5); }
float o6(Field f, float2 p) { return o5(f, p + 6.0) * o5(f, p * 0.6); }
float o7(Field f, float2 p) { return o6(f, p + 7.0) * o6(f, p * 0.7); }
float o8(Field f, float2 p) { return o7(f, p + 8.0) * o7(f, p * 0.8); }
float o9(Field f, float2 p) { return o8(f, p + 9.0) * o8(f, p * 0.9); }
float4 main(float2 uv : TEXCOORD0) : SV_Target { Field f; f.map = noise; f.how = wrap; return o9(f, uv); }
