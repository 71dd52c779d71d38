#version 450
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D lightMap;
layout(location = 0) in vec2 uv0;
layout(location = 1) in vec2 uv1;
layout(location = 0) out vec4 color;
void main() {
    color = texture(albedo, uv0) * texture(lightMap, uv0);
}
