#version 450
layout(binding = 0) uniform Palette { vec4 palette[8]; };
layout(location = 0) flat in uint material;
layout(location = 0) out vec4 color;
void main() {
    color = palette[0];
}
