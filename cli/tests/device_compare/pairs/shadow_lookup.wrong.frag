#version 450
layout(binding = 0) uniform texture2D shadowMap;
layout(binding = 1) uniform samplerShadow shadowSampler;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    float lit = texture(sampler2DShadow(shadowMap, shadowSampler), vec3(uv, 0.7));
    color = vec4(uv, lit, 1.0);
}
