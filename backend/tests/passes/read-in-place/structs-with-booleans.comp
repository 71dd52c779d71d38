// fires: yes
// after: simplify,dce
// no ir: Variable
#version 450
#include "../prelude.glsl"
struct Light { bool on; uvec2 at; };
layout(binding = 3) uniform Scene { Light lights[5]; };
uint shine(Light all[5], uint k) { Light one = all[k % 5]; return one.on ? one.at.y : 7; }
void main() { result[ID] = shine(lights, source[ID]); }
