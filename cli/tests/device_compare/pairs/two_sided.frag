// One of the two faces gets blue 0.25 or 0.75.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(uv, gl_FrontFacing ? 0.25 : 0.5, 1.0);
}
