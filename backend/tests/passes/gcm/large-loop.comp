#version 450
// Out of a large loop, the square root pays for its register and the add does not.
// fires: yes
// with: large_loop=4
// ir: Sqrt ... loop ... FAdd
#include "../prelude.glsl"
void main() {
    uint x = ID;
    float k = float(source[ID]);
    for (uint i = 0; i < n; i++) x += uint(float(i) * sqrt(k)) ^ uint(float(x & 1023u) * (k + 1.0));
    result[ID] = x;
}
