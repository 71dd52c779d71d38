#version 450
// Each iteration would wait for the whole arm.
// fires: no
// with: cpu
#include "../prelude.glsl"
void main() {
    uint x = source[ID];
    for (uint k = 0; k < n; k++) {
        if (x > 90) x = ((((((x * x + 1) * x + 2) * x + 3) * x + 4) * x + 5) * x + 6) * x + 7 & 127;
        x += k;
    }
    result[ID] = x;
}
