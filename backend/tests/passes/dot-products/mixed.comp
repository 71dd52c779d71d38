#version 450
// One word holds unsigned bytes, and both are taken apart by shifts.
// fires: yes
// with: dot-product
// before: inline,promote,simplify,dce,unroll,simplify,dce
// after: simplify,dce
// may lack: DotProduct
// ir: SUDot
#include "../prelude.glsl"
void main() {
    uint x = source[ID] * 0x9e3779b9u, y = source[ID + 16] * 0x85ebca6bu;
    int sum = 0;
    for (int k = 0; k < 32; k += 8) sum += int(x >> k & 255u) * (int(y) << (24 - k) >> 24);
    result[ID] = sum;
}
