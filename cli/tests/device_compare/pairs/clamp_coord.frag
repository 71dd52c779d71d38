// The wrong side omits the clamp of the coordinate, which matters with a repeating sampler.
#version 450
layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 p = uv * 2.0 - 0.5;
    color = textureLod(scene, clamp(p, 0.0, 1.0), 0.0);
}
