#version 450
// The copies would cost too much.
// fires: no
// with: rotate_size=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i * i + 3 * i < n; i++) x = x * x + source[i];
    result[ID] = x;
}
