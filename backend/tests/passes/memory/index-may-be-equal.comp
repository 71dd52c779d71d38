#version 450
// The second store may go to the same element.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[2 * ID] = x;
    other[2 * ID + (n & 1)] = 1;
    x = other[2 * ID];
    result[ID] = x;
}
