#version 450
// The array stays in memory.
// fires: no
#include "../prelude.glsl"
void main() {
    uint a[2] = uint[](n, d);
    result[ID] = a[ID & 1];
}
