#version 450
// The same where the shader says so.
// fires: yes
#include "../prelude.glsl"
layout(binding = 3) restrict buffer Alone { uint alone[]; };
void main() {
    uint x = ID;
    alone[ID] = x;
    result[ID + 16] = 1;
    x = alone[ID];
    result[ID] = x;
}
