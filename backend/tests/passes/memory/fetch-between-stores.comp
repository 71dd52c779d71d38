#version 450
// The texel buffer may lie over the buffer.
// fires: no
#include "../prelude.glsl"
layout(binding = 3) uniform usamplerBuffer texels;
void main() {
    uint x = ID;
    other[x] = 1;
    other[x] = texelFetch(texels, int(x)).x;
}
