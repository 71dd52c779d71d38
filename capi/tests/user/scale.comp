#version 450
#include "mark.glsl"
layout(constant_id = 7) const uint SCALE = 1;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint count; };
void main() {
    data[0] = SCALE * 1000 + count * OFFSET;
    data[1] = MARK;
}
