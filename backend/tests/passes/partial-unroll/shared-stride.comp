#version 450
// The invocations share the range, so each has few iterations.
// fires: no
// with: cpu
#include "../prelude.glsl"
void main() {
    uint sum = 0;
    for (uint i = ID; i < n; i += 64) sum += source[i];
    result[ID] = sum;
}
