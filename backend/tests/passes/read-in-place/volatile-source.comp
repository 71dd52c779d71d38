// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) volatile buffer Skin { uint joints[80]; };
void main() {
  uint own[80] = joints;
  result[ID] = own[source[ID] % 80];
}
