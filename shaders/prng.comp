#version 450
// spvhone: --groups 256 --push n=16384,samples=128,range=1000,seed=12345
// spvhone: --buffer result:len=16384,const=0
layout(local_size_x=64) in;
layout(binding=0) writeonly buffer BO { uint result[]; };
layout(push_constant) uniform P { uint n, samples, range, seed; } pc;
uint nextRand(inout uint s) {
  s = s * 1664525u + 1013904223u;
  uint x = s ^ (s >> 16); x *= 0x85ebca6bu; x ^= x >> 13; x *= 0xc2b2ae35u;
  return x ^ (x >> 16);
}
void main() {
  uint id = gl_GlobalInvocationID.x;
  if (id >= pc.n) return;
  uint state = id * 9781u + pc.seed, total = 0;
  for (uint i = 0; i < pc.samples; i++) {
    uint roll = nextRand(state) % pc.range;
    if (roll < pc.range / 2) total += roll;
  }
  result[id] = total;
}
