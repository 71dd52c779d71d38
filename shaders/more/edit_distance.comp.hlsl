// The Levenshtein distance from one query to each word of a dictionary.
// spvhone: --groups 64 --uniform wordCount=4096,queryLength=12 --buffer query:len=12,range=0..6
// spvhone: --buffer letters:len=65536,range=0..6 --buffer lengths:len=4096,range=4..17 --buffer distances:len=4096,const=0

#define MAX_LENGTH 16

cbuffer Search : register(b0) { uint wordCount; uint queryLength; };
StructuredBuffer<uint> query : register(t1);
StructuredBuffer<uint> letters : register(t2);
StructuredBuffer<uint> lengths : register(t3);
RWStructuredBuffer<uint> distances : register(u4);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= wordCount)
        return;
    uint wordLength = min(lengths[id.x], MAX_LENGTH);
    uint row[MAX_LENGTH + 1];
    for (uint j = 0; j <= wordLength; j++)
        row[j] = j;

    for (uint i = 1; i <= queryLength; i++)
    {
        uint diagonal = row[0];
        row[0] = i;
        for (uint k = 1; k <= wordLength; k++)
        {
            uint cost = query[i - 1] == letters[id.x * MAX_LENGTH + k - 1] ? 0 : 1;
            uint above = row[k];
            row[k] = min(min(above + 1, row[k - 1] + 1), diagonal + cost);
            diagonal = above;
        }
    }
    distances[id.x] = row[wordLength];
}
