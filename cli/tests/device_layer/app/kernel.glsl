#version 460
// Writes one word for each of 64 invocations. Macros choose the stage, and where the input comes from.
#if defined(ADDRESS)
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Words { uint words[]; };
layout(buffer_reference) buffer Link { Words next; };
#define SOURCE(i) link.next.words[i]
#elif defined(UNIFORM)
layout(binding = 1) uniform Input { uvec4 quads[16]; };
#define SOURCE(i) quads[i / 4][i % 4]
#elif defined(TEXELS)
layout(binding = 1) uniform usamplerBuffer texels;
#define SOURCE(i) texelFetch(texels, int(i)).x
#elif defined(SAMPLED)
layout(binding = 1) uniform usampler2D picture;
#define SOURCE(i) textureLod(picture, vec2((float(i) + 0.5) / 64.0, 0.5), 0.0).x
#elif defined(IMAGE)
layout(binding = 1, r32ui) uniform uimage2D picture;
#define SOURCE(i) imageLoad(picture, ivec2(i, 0)).x
#else
layout(binding = 1) readonly buffer Input { uint words[]; };
#define SOURCE(i) words[i]
#endif

#if defined(FRAGMENT)
#define INDEX uint(gl_FragCoord.x)
#elif defined(RAYS)
#extension GL_EXT_ray_tracing : require
#define INDEX gl_LaunchIDEXT.x
#else
layout(local_size_x = 16) in;
#define INDEX gl_GlobalInvocationID.x
#endif

layout(constant_id = 0) const uint WAY = 0;
layout(binding = 0) buffer Output { uint results[]; };
layout(push_constant) uniform Push {
#ifdef ADDRESS
    Link link;
#endif
    layout(offset = 8) uint start;
};

void main() {
    uint i = INDEX, sum = start;
    for (uint k = 0; k < 3; k++) sum += SOURCE(i) * WAY;
#ifdef MORE
    // Neither adds anything, as the top bit of start is clear.
    uint zero = SOURCE(i) - SOURCE(i ^ start >> 31);
    for (int k = 0; k < 32; k += 8) sum += bitfieldExtract(SOURCE(i), k, 8) * bitfieldExtract(zero, k, 8);
    if (i == (start >> 31) - 1) sum = SOURCE(start);
#endif
    results[i] = sum ^ 0x5a5a0000u;
#ifdef IMAGE
    imageStore(picture, ivec2(i, 0), uvec4(sum));
#endif
}
