#version 450
// The option leaves a loop that reads a storage buffer endless.
// fires: no
// with: opengl-safe-loops
// glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + source[i]; // remark: it accesses a storage buffer or an image
    result[ID] = x;
}
