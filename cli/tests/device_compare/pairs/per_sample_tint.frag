// Each sample is tinted by 0.25 or by 0.125 times gl_SampleID.
#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(uv, 0.25 * float(gl_SampleID), 1.0);
}
