#version 450
// Neither a derivative, an implicit-LOD sample nor what they read from neighbours moves later.
// fires: no
// ir: FMul ... DPdx ... ImageSampleImplicitLod ... if
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 scaled = uv * uv;
    vec2 slope = dFdx(scaled);
    vec4 texel = texture(map, scaled);
    color = vec4(1.0);
    if (uv.x < 0.5) color = texel + slope.xyxy;
}
