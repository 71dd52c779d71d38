#version 450
// The target does not.
// fires: no
// with: divide_uniform=0
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[ID] / d;
    result[ID] = x;
}
