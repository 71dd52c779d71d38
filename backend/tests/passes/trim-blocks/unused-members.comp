#version 450
// Members go from before, between and after those that are used, which keep their offsets and names.
// fires: yes
// glsl: buffer Record ... layout(offset = 16) uint second; ... layout(offset = 36) uint fourth[16];
// glsl: uniform Params ... layout(offset = 4) uint d;
// no glsl: first
// no glsl: third
// no glsl: rest
// spvhone: --groups 1 --push n=11,d=7 --buffer Record:len=64,range=0..100
layout(local_size_x = 16) in;
layout(binding = 0) buffer Record { uvec4 first; uint second; uint third[4]; uint fourth[16]; uint rest[]; };
layout(push_constant) uniform Params { uint n; uint d; };
void main() {
    fourth[gl_LocalInvocationIndex] += second * d;
}
