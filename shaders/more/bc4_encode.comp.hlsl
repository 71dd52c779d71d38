// Compresses one 8-bit channel to BC4, one 4x4 block an invocation.
// spvhone: --groups 24,20 --uniform width=768,blocksPerRow=192 --buffer texels:len=491520,range=0..256
// spvhone: --buffer blocks:len=30720,const=0

cbuffer Image : register(b0) { uint width; uint blocksPerRow; };
StructuredBuffer<uint> texels : register(t1);
RWStructuredBuffer<uint2> blocks : register(u2);

uint Nearest(uint value, uint palette[8])
{
    uint best = 0, bestError = 256;
    for (uint i = 0; i < 8; ++i)
    {
        uint error = abs(int(value) - int(palette[i]));
        if (error < bestError)
        {
            bestError = error;
            best = i;
        }
    }
    return best;
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint values[16];
    uint low = 255, high = 0;
    for (uint i = 0; i < 16; ++i)
    {
        values[i] = texels[(id.y * 4 + i / 4) * width + id.x * 4 + i % 4];
        low = min(low, values[i]);
        high = max(high, values[i]);
    }

    uint palette[8];
    palette[0] = high;
    palette[1] = low;
    for (uint step = 1; step < 7; ++step)
        palette[step + 1] = ((7 - step) * high + step * low) / 7;

    uint halves[2] = { 0, 0 };
    for (uint t = 0; t < 16; ++t)
        halves[t / 8] |= Nearest(values[t], palette) << (3 * (t % 8));
    blocks[id.y * blocksPerRow + id.x] = uint2(high | low << 8 | halves[0] << 16, halves[0] >> 16 | halves[1] << 8);
}
