#version 450
// Each access stays.
// fires: no
#include "../prelude.glsl"
layout(binding = 3) volatile buffer Live { uint live[]; };
void main() {
    uint x = ID;
    live[ID] = 1;
    live[ID] = x;
    x = live[ID] + live[ID];
    result[ID] = x;
}
