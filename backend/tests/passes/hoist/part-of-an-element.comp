// The length does not count a last element of which only the first member is bound.
// fires: no
#version 450
#include "../prelude.glsl"
struct Pair { uint first, second; };
layout(binding = 3) readonly buffer Pairs { Pair pairs[]; };
void main() {
  uint sum = 0;
  for (uint i = 0; i < n; i++)
    if (source[i] > 50) sum += pairs[d].first;
  result[ID] = sum;
}
