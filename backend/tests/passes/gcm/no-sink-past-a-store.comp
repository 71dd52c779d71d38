#version 450
// A load stays where it is.
// fires: no
// ir: Load ... Store ... if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint old = other[ID];
    other[ID] = x;
    if (x < 8) other[x + 16] = old;
    result[ID] = x;
}
