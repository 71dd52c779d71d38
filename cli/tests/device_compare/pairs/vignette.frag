// The position is divided by the resolution, or by its height alone.
#version 450
layout(push_constant) uniform Push { vec2 resolution; };
layout(location = 0) out vec4 color;
void main() {
    vec2 p = gl_FragCoord.xy / resolution;
    color = vec4(vec3(1.0 - dot(p - 0.5, p - 0.5)), 1.0);
}
