// Two bindings have one type, and use different members of it.
// fires: no
struct Pair { uint a; uint b; };
[[vk::binding(0)]] ConstantBuffer<Pair> left;
[[vk::binding(1)]] ConstantBuffer<Pair> right;
[[vk::binding(2)]] RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() {
    result[0] = left.a + right.b;
}
