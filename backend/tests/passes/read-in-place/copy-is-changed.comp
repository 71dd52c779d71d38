// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) uniform Skin { uint joints[8]; };
void main() {
  uint own[8] = joints;
  own[3] = 1000;
  result[ID] = own[source[ID] % 8];
}
