#version 450
// Their registers would all be live at once.
// fires: no
// with: unroll_loads=3
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < 4; i++) x += source[ID + i]; // remark: need too many registers
    result[ID] = x;
}
