#version 450
// Four values below the bound, then 0, then 65,537 more. The second loop starts where the first ends, not at a constant.
// fires: yes
// with: partial_factor=4
// after: simplify,dce,unroll,simplify
// like: like/counter-wraps.comp
#include "../prelude.glsl"
void main() {
    uint x = source[ID];
    for (uint i = 0xFFFC0004u; i < 0xFFFF0002u; i += 65535u) x++;
    result[ID] = x;
}
