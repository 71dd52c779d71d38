// One Jacobi iteration of a fluid solver's pressure equation, with solid cells.
// spvhone: --groups 8,12,12 --uniform gridSize=64,48,48 --buffer solid:len=147456,range=0..8
// spvhone: --buffer pressure:len=147456,range=-1..1 --buffer divergence:len=147456,range=-1..1
// spvhone: --buffer result:len=147456,const=0

cbuffer Grid : register(b0) { int3 gridSize; };
StructuredBuffer<float> pressure : register(t1);
StructuredBuffer<float> divergence : register(t2);
StructuredBuffer<uint> solid : register(t3);
RWStructuredBuffer<float> result : register(u4);

static const int3 Neighbours[6] = {
    int3(1, 0, 0), int3(-1, 0, 0), int3(0, 1, 0), int3(0, -1, 0), int3(0, 0, 1), int3(0, 0, -1)
};

int Flatten(int3 cell)
{
    return cell.x + gridSize.x * (cell.y + gridSize.y * cell.z);
}

bool IsFluid(int3 cell)
{
    if (any(cell < 0) || any(cell >= gridSize))
        return false;
    return solid[Flatten(cell)] != 0;
}

[numthreads(8, 4, 4)]
void main(uint3 id : SV_DispatchThreadID)
{
    int3 cell = int3(id);
    if (!IsFluid(cell))
        return;
    float sum = 0.0;
    for (int i = 0; i < 6; i++)
    {
        int3 next = cell + Neighbours[i];
        sum += pressure[Flatten(IsFluid(next) ? next : cell)];
    }
    result[Flatten(cell)] = (sum - divergence[Flatten(cell)]) / 6.0;
}
