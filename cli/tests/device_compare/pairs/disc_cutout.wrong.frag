#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    if (length(uv - 0.5) > 0.4) {
        color = vec4(0.0);
        return;
    }
    color = vec4(uv, 0.5, 1.0);
}
