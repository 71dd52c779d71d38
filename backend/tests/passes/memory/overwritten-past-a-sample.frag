#version 450
// A sample cannot read an output, so the first store goes.
// fires: yes
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = texture(image, uv);
    color += texture(image, 2 * uv);
}
