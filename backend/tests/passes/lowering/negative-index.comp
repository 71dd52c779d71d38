#version 450
// Unrolling leaves an index of -1 in code that never runs. Only its unsigned spelling is valid.
// spirv: %uint_4294967295 ... %int_1
// no spirv: %int_n1
#include "../prelude.glsl"
void main() {
    for (int i = -1; i < 2; i++) {
        if (i >= 0 || d == 100) result[ID] += source[i];
    }
}
