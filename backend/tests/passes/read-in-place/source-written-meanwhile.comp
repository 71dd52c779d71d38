// fires: no
#version 450
#include "../prelude.glsl"
layout(binding = 3) buffer Skin { uint joints[16][80]; };
void main() {
  uint old[80] = joints[ID]; // remark: may be written before it is read
  joints[ID][n] = 1000;
  result[ID] = old[(source[ID] + 2) % 12];
}
