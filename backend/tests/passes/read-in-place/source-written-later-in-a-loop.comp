// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) buffer Skin { uint joints[16][80]; };
void main() {
  uint old[80] = joints[ID];
  for (uint i = 0; i < n; i++) joints[ID][i + 1] = old[i];
}
