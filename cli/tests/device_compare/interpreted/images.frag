#version 450
// spvhone: --size 16x8 --varying uv=-0.7,-0.4,1.3,0.1,-0.2,1.6 --state mipmaps,mirror,tilted,other-face,painted,depth --atol 0.02
layout(binding = 0) uniform sampler2D flat_image;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform usampler2D counts;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 straight;
layout(location = 0) out vec4 filtered;
layout(location = 1) out vec4 fetched;
layout(location = 2) out vec4 placed;
layout(location = 3) out ivec4 sizes;
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    placed = vec4(straight + vec3(gl_FragCoord.zw, gl_FrontFacing), 9 * dFdxFine(uv.x) + 5 * dFdyFine(uv.y));
    if (at == ivec2(3, 2)) discard;
    filtered = textureLod(flat_image, uv, 1.5) / 4 + textureLodOffset(flat_image, uv, 0, ivec2(2, -1)) / 4
        + textureLod(layers, vec3(uv, 2.2), 0) / 4 + textureProjLod(volume, vec4(straight, 2), 0) / 4;
    fetched = texelFetch(flat_image, at / 2, 1) + textureGather(flat_image, (at + 0.25) / vec2(16, 8), 1);
    sizes = ivec4(textureSize(layers, 1).xz, textureQueryLevels(flat_image), texelFetch(counts, at, 0).y);
}
