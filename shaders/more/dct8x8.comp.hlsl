// The forward DCT of JPEG with its scaling table, one 8x8 block a workgroup.
// spvhone: --groups 40,32 --uniform pitch=320 --buffer pixels:len=81920,range=0..255
// spvhone: --buffer quantizers:len=64,range=8..120 --buffer coefficients:len=81920,const=0

cbuffer Layout : register(b0) { uint pitch; };
StructuredBuffer<float> pixels : register(t1);
StructuredBuffer<float> quantizers : register(t2);
RWStructuredBuffer<float> coefficients : register(u3);

groupshared float block[8][8];
groupshared float rows[8][8];

float Basis(uint frequency, uint position)
{
    float norm = frequency == 0 ? sqrt(0.125) : 0.5;
    return norm * cos((2 * position + 1) * frequency * 3.14159265 / 16.0);
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 t : SV_GroupThreadID)
{
    block[t.y][t.x] = pixels[id.y * pitch + id.x] - 128.0;
    GroupMemoryBarrierWithGroupSync();

    float sum = 0.0;
    [unroll] for (uint x = 0; x < 8; ++x)
        sum += block[t.y][x] * Basis(t.x, x);
    rows[t.y][t.x] = sum;
    GroupMemoryBarrierWithGroupSync();

    sum = 0.0;
    [unroll] for (uint y = 0; y < 8; ++y)
        sum += rows[y][t.x] * Basis(t.y, y);
    coefficients[id.y * pitch + id.x] = sum / quantizers[t.y * 8 + t.x];
}
