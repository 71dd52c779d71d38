// Linear blend skinning with four joints a vertex.
// spvhone: --groups 512 --uniform vertexCount=32768 --buffer vertices:len=32768,range=-1..1
// spvhone: --member vertices.joints=0..64,vertices.weights=0..1
// spvhone: --buffer joints:len=64,range=-1..1 --buffer skinned:len=32768,const=0

struct Vertex {
    float4 position;
    float4 normal;
    uint4 joints;
    float4 weights;
};

struct Skinned {
    float4 position;
    float4 normal;
};

cbuffer Params : register(b0) {
    uint vertexCount;
};
StructuredBuffer<Vertex> vertices : register(t1);
StructuredBuffer<float4x4> joints : register(t2);
RWStructuredBuffer<Skinned> skinned : register(u3);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    if (id.x >= vertexCount)
        return;
    Vertex v = vertices[id.x];
    float total = dot(v.weights, 1.0);
    float3 position = 0.0, normal = 0.0;
    for (int i = 0; i < 4; ++i) {
        float weight = v.weights[i] / total;
        if (weight < 0.01)
            continue;
        float4x4 joint = joints[v.joints[i]];
        position += weight * mul(joint, float4(v.position.xyz, 1.0)).xyz;
        normal += weight * mul((float3x3)joint, v.normal.xyz);
    }
    Skinned result;
    result.position = float4(position, 1.0);
    result.normal = float4(normalize(normal), 0.0);
    skinned[id.x] = result;
}
