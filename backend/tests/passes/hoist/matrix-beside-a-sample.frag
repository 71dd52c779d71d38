#version 450
// A software driver would spill its sixteen registers round each sample.
// fires: no
// with: cpu
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform View { mat4 turn; };
layout(location = 0) out vec4 color;
void main() {
    vec4 place = gl_FragCoord / 32;
    for (int i = 0; i < 100; i++) place += textureLod(picture, (turn * place).xy, 0) / 100; // remark: spilled round each sample
    color = place;
}
