RWStructuredBuffer<uint> number : register(u0);

[numthreads(1, 1, 1)]
void main() { number[0] = number[0] * 10 + 3; }
