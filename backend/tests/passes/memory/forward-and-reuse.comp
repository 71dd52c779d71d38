#version 450
// A load takes the stored value, and another that of the first load.
// fires: yes
// after: dce
// no ir: Load ... Load ... Load
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = x * x;
    x = other[ID] + other[ID + 16] * other[ID + 16];
    result[ID] = x;
}
