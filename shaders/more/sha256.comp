#version 450
// The SHA-256 compression function, one 64-byte block an invocation.
// spvhone: --groups 64 --push count=4096 --buffer message:len=65536,range=0..4294967296
// spvhone: --buffer digest:len=32768,const=0 --buffer K:range=0..4294967296
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Message { uint message[]; };
layout(binding = 1) readonly buffer RoundConstants { uint K[64]; };
layout(binding = 2) writeonly buffer Digest { uint digest[]; };
layout(push_constant) uniform Params { uint count; };

const uint H[8] = uint[](0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au,
                         0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u);

uint rotr(uint x, uint n) { return (x >> n) | (x << (32u - n)); }

void main() {
    uint block = gl_GlobalInvocationID.x;
    if (block >= count) return;

    uint w[64];
    for (int i = 0; i < 16; i++) w[i] = message[block * 16u + i];
    for (int i = 16; i < 64; i++) {
        uint s0 = rotr(w[i - 15], 7u) ^ rotr(w[i - 15], 18u) ^ (w[i - 15] >> 3);
        uint s1 = rotr(w[i - 2], 17u) ^ rotr(w[i - 2], 19u) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }

    uint v[8] = H;
    for (int i = 0; i < 64; i++) {
        uint choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
        uint majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        uint t1 = v[7] + (rotr(v[4], 6u) ^ rotr(v[4], 11u) ^ rotr(v[4], 25u)) + choice + K[i] + w[i];
        uint t2 = (rotr(v[0], 2u) ^ rotr(v[0], 13u) ^ rotr(v[0], 22u)) + majority;
        for (int j = 7; j > 0; j--) v[j] = v[j - 1];
        v[4] += t1;
        v[0] = t1 + t2;
    }
    for (int i = 0; i < 8; i++) digest[block * 8u + i] = H[i] + v[i];
}
