// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) readonly buffer Skin { uint joints[4]; };
void main() {
  uint own[4] = joints;
  result[ID] = own[source[ID] % 4];
}
