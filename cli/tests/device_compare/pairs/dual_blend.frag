// The second blend source (index 1) is uv.x or 1 - uv.x.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 factor;
void main() {
    color = vec4(uv, 0.5, 1.0);
    factor = vec4(uv.x);
}
