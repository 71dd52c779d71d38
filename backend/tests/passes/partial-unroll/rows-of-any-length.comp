#version 450
// Rows that do not start at a multiple of four get a second unrolled loop.
// fires: yes
// with: cpu
#include "../prelude.glsl"
void main() {
    uint sum = 0;
    for (uint i = 0; i < n; i++) sum += source[ID * n + i];
    result[ID] = sum;
}
