// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) uniform Skin { uint joints[3]; };
void main() {
  uint own[3];
  own[0] = joints[0], own[1] = joints[2], own[2] = joints[1];
  result[ID] = own[source[ID] % 3];
}
