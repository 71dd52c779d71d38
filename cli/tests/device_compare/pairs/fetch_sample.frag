// Sample 1 or sample 2 of a multisample texture is fetched.
#version 450
layout(binding = 0) uniform sampler2DMS scene;
layout(location = 0) out vec4 color;
void main() {
    color = texelFetch(scene, ivec2(gl_FragCoord.xy), 1) + vec4(0.25);
}
