#version 450
// Lanes leave in different trips of the unrolled loop.
// with: cpu
// ir: Select
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint steps = 0;
    for (x = 7 * x + 1; x != 1; steps++) x = (x & 1) == 0 ? x / 2 : 3 * x + 1;
    x = steps;
    result[ID] = x;
}
