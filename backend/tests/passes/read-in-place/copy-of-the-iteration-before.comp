// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) uniform Skin { uint joints[16][3]; };
void main() {
  uint own[3], sum = 0;
  for (uint i = 0; i < n; i++) {
    if (i > 0) sum += own[source[i] % 3];
    own = joints[i];
  }
  result[ID] = sum;
}
// spvhone: --sets 4
